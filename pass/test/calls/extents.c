// Callers whose arrays are longer or shorter than the port, or missing.
// RUN: each-top %s
// RUN: each-top %s --hardware
// RUN: each-top %s -O2

// Each of two kernels in one module has checks of its own.
// RUN: rm-struct %s --top=by_walk -o %t.one.bc && rm-struct %t.one.bc --top=by_helper --port=a=3 --port=b=3 -o %t.two.bc
// RUN: not --crash lli %t.two.bc 2>&1 | grep "port 'a' of 'by_walk' is used outside"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#define KERNEL __attribute__((noinline))
struct P { int x, y; };

// TOP: longer => stops outside-extent
// TOP: longer --port=a=6 => split
KERNEL void longer(struct P a[4], int n) { for (int i = 0; i < n; i++) a[i].y = a[i].x + 1; }
// TOP: backwards --port=row=4 => stops outside-extent
KERNEL void backwards(struct P *row, int from) { for (int i = from; i < 3; i++) row[i].y = row[i - 1].x; }
// TOP: beyond_one --port=p=1 => stops outside-extent
KERNEL void beyond_one(struct P *p, int i) { p[i].x++; }
// TOP: by_block => stops outside-extent
KERNEL void by_block(struct P to[2], const struct P from[2], int n) { memcpy(to, from, n * sizeof *to); }
// TOP: by_walk => stops outside-extent
KERNEL void by_walk(struct P a[4]) { for (struct P *at = a; at->x != 6; at++) at->y++; }
// TOP: by_helper => stops outside-extent
KERNEL static void bump(struct P *at, int i) { at[i].y += at->x; }
KERNEL void by_helper(struct P a[2], struct P b[3], int i) { bump(b + 1, 1), bump(a, i); }

// A trailing array may be longer than its type says.
struct Block { int count; struct P items[3]; };
// TOP: long_tail --port=block=1 => stops outside-extent
// TOP: long_tail --port=block=4 => split
KERNEL void long_tail(struct Block *block) { for (int i = 0; i < block->count; i++) block->items[i].y = i + 1; }

// TOP: optional => stops null-port
KERNEL int optional(int x, struct P *stats) { if (stats) stats->x++, stats->y += x; return x * 2; }
// TOP: ignored => split
KERNEL int ignored(struct P *unused, struct P *used) { return used->x + used->y; }

// The memory after these arrays cannot be read, and the second one cannot be written.
// TOP: shorter => split
KERNEL void shorter(struct P a[2000], int n) { for (int i = 0; i < n; i++) a[i].x *= 2; }
// TOP: unchanged => split
KERNEL int unchanged(struct P a[4], int clear) { if (clear) a[1].x = 0; return a[1].x + a[0].y; }
// TOP: to_end => split
static void finish(struct P *end) { end[-1].y = end[-1].x * 2; }
KERNEL void to_end(struct P *a) { for (int i = 1; i <= 4; i++) finish(&a[i]); }

int main(int argc, char **argv) {
  struct P a[6] = {{1}, {2}, {3}, {4}, {5}, {6}}, b[6] = {{9}, {8}, {7}};
  longer(a, argc + 5);
  backwards(a + 1, argc - 1);
  beyond_one(b, argc);
  by_block(b + 3, a, argc + 2);
  by_walk(a);
  by_helper(a, b, argc + 1);
  printf("%d %d %d %d\n", optional(argc, NULL), ignored(NULL, a), a[2].y + a[4].y, b[1].x + b[5].x);

  struct Block *block = calloc(4, sizeof *block);
  block->count = argc + 7;
  long_tail(block);
  printf("%d\n", block->items[argc + 4].y);

  char *pages = mmap(0, 1 << 18, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + (1 << 17), 1 << 17, PROT_NONE);
  struct P *last = (struct P *)(pages + (1 << 17)) - 4;
  last[3].x = 21;
  shorter(last, argc + 3);
  shorter(last + 4, argc - 1);
  to_end(last);
  mprotect(pages, 1 << 17, PROT_READ);
  printf("%d %d\n", last[3].y, unchanged(last + 2, argc - 1));
}
