// Memory that a port shares with another port, or with anything else that the kernel touches.
// RUN: each-top %s
// RUN: each-top %s --hardware
#include <stdio.h>
#include <string.h>
#define KERNEL __attribute__((noinline))
struct P { int x, y; };

// TOP: in_place => stops overlap
KERNEL void in_place(const struct P in[4], struct P out[4]) {
  for (int i = 1; i < 4; i++) out[i].x = in[i - 1].x + in[i].x;
}

// Ports that are only read may be the same, and ports may touch.
// TOP: both_read => split
KERNEL int both_read(const struct P a[4], const struct P b[4]) { return a[1].x * b[2].x; }
// TOP: side_by_side => split
KERNEL void side_by_side(struct P a[2], struct P b[2]) { b[0].y = a[1].y += 3; }

// TOP: with_member => stops overlap
KERNEL void with_member(struct P *p, int *member) { p->x = 5, *member += p->y; }

// TOP: with_global => stops overlap
struct P origin = {1, 2};
KERNEL void with_global(struct P *p) { p->x = 7, p->y = origin.x; }

struct Writer { char room[8], *at; int sum; };
// TOP: into_itself => stops overlap
KERNEL void into_itself(struct Writer *w) { *w->at++ = 7, w->sum = w->room[0] + w->room[1]; }

struct Label { char text[8]; int length; };
// TOP: by_library => stops overlap
KERNEL void by_library(struct Label *l, const char *text) { l->text[0] = 'x', l->length = strlen(text); }

// TOP: same => stops overlap
KERNEL int same(const struct P *a, const struct P *b) { return a == b ? 0 : a->x + b->y; }
// TOP: different => split
KERNEL int different(const struct P a[2], const struct P b[2], int i) { return &a[i] == &b[i] ? 0 : a[i].x + b[i].y; }
// TOP: is_default => stops overlap
static const struct P fallback = {3, 4};
KERNEL int is_default(const struct P *p) { return p == &fallback ? -1 : p->x; }

// Copies do not keep the order of the caller's objects.
// TOP: ordered => compared-port
KERNEL int ordered(struct P *a, struct P *b) { return (a < b) + a->x + b->y; }
// TOP: up_to => compared-port
KERNEL void up_to(struct P *at, struct P *end) { for (; at != end; at++) at->y = at->x; }
// TOP: follows => compared-port
KERNEL int follows(struct P *a, struct P *b) { return a->x + (a + 1 == b); }
// TOP: ordered_twice => stops compared-ports
static int before(struct P *a, struct P *b) { return a < b; }
KERNEL int ordered_twice(struct P *a, struct P *b) { return before(a, b) * a->x + before(b, a) * b->y; }
// TOP: walked_twice => split
static int sum(const struct P *at, const struct P *end) { int all = 0; while (at < end) all += at++->x; return all; }
KERNEL int walked_twice(const struct P a[2], const struct P b[2]) { return sum(a, a + 2) - sum(b, b + 2); }

int main(void) {
  struct P a[4] = {{1, 5}, {2, 6}, {3, 7}, {4, 8}};
  struct Writer w = {{1}, w.room + 1};
  struct Label l = {"\0bc"};
  in_place(a, a);
  side_by_side(a, a + 2);
  with_member(a, &a->x);
  with_global(&origin);
  into_itself(&w);
  by_library(&l, l.text);
  up_to(a, a + 3);
  printf("%d %d %d %d\n", both_read(a, a), same(a, a), different(a, a + 2, 1), is_default(&fallback));
  printf("%d %d %d %d\n", ordered(a + 1, a), follows(a, a + 1), ordered_twice(a + 2, a), walked_twice(a, a + 2));
  printf("%d %d %d %d %d %d\n", a[0].x, a[2].y, a[3].x, origin.y, w.sum, l.length);
}
