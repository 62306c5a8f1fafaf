// Arrays of two struct types come from one checked allocator and go back through one helper.
#include <stdio.h>
#include <stdlib.h>
struct edge { short from, to; int weight; };
struct vertex { double x; char mark; };
__attribute__((noinline)) static void *must_allocate(size_t bytes) {
  void *block = malloc(bytes);
  if (!block) exit(1);
  return block;
}
__attribute__((noinline)) static void release(void *block) { free(block); }
int main(int argc, char **argv) {
  int n = 3 + argc;
  struct edge *edges = must_allocate(n * sizeof *edges);
  struct vertex *vertices = must_allocate(n * sizeof *vertices);
  for (int i = 0; i < n; i++) {
    edges[i] = (struct edge){i, (i + 1) % n, 10 * i};
    vertices[i] = (struct vertex){0.5 * i, 'a' + i};
  }
  for (int i = 0; i < n; i++) printf("%c %g %d\n", vertices[edges[i].to].mark, vertices[edges[i].from].x, edges[i].weight);
  release(edges);
  release(vertices);
}
