// Two types of node that link to each other, a sentinel that is not on the heap, and wrappers
// around the allocator.
#include <stdio.h>
#include <stdlib.h>
struct Edge { struct Vertex *to; struct Edge *next; short weight; };
struct Vertex { struct Vertex *before, *after; struct Edge *edges; char label[4]; int cost; };
static struct Vertex ring = {&ring, &ring, NULL, "top", 0};
static void *need(size_t size) {
  void *block = malloc(size);
  if (!block) exit(1);
  return block;
}
static void drop(void *block) { free(block); }
static struct Vertex *add(int number) {
  struct Vertex *v = need(sizeof *v);
  *v = (struct Vertex){ring.before, &ring, NULL, {'a' + number, 0, 0, 0}, 1000};
  return v->before->after = ring.before = v;
}
static void join(struct Vertex *from, struct Vertex *to, short weight) {
  struct Edge *e = need(sizeof *e);
  e->to = to, e->next = from->edges, e->weight = weight;
  from->edges = e;
}
int main(void) {
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 9; i++) {
      struct Vertex *v = add(i);
      for (struct Vertex *u = ring.after; u != v; u = u->after) join(u, v, (u->label[0] * 7 + i * i + round) % 23);
    }
    ring.after->cost = 0;
    while (ring.after != &ring) {
      struct Vertex *v = ring.after;
      for (struct Edge *e = v->edges, *next; e; e = next) {
        if (v->cost + e->weight < e->to->cost) e->to->cost = v->cost + e->weight;
        next = e->next;
        drop(e);
      }
      printf("%c%d ", v->label[0], v->cost);
      ring.after = v->after, v->after->before = &ring;
      drop(v);
    }
  }
  drop(NULL);
  puts("");
}
