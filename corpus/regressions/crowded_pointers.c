// So many like variables meet in each pointer that they are followed as crowds. One escapes late,
// some are compared or overlap, and the bytes of others are read. Blocks on the heap are grown.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct Pair { short x; int y; };
#define TWELVE(DO, P) DO(P##0) DO(P##1) DO(P##2) DO(P##3) DO(P##4) DO(P##5) \
  DO(P##6) DO(P##7) DO(P##8) DO(P##9) DO(P##a) DO(P##b)
#define DEFINE(N) struct Pair N[3] = {{__COUNTER__, 1}, {2, __COUNTER__}, {4, 5}};
TWELVE(DEFINE, a) TWELVE(DEFINE, b) TWELVE(DEFINE, c)
volatile uintptr_t hidden;
#define APART __attribute__((noinline))
APART struct Pair *bump(struct Pair *p) { p->y += p->x; return p; }
APART long shift(struct Pair *to, struct Pair *from, int n) {
  memmove(to, from, n * sizeof *to);
  return to < from ? from - to : -1;
}
APART int sum(struct Pair *p, int n) {
  int all = 0;
  for (unsigned char *byte = (unsigned char *)&p->y; n--;) all += *byte++;
  return all + p->x;
}
APART int grow(struct Pair *p, int n) {
  p = realloc(p, (n + 2) * sizeof *p);
  p[n] = p[0];
  n = p[n].y;
  free(p);
  return n;
}
int main(int argc, char **argv) {
  int total = 0;
#define BUMP(N) total += bump(N)->y;
  TWELVE(BUMP, a)
  hidden = (uintptr_t)ab;
  total += ((struct Pair *)hidden)->y;
#define SHIFT(N) total += shift(N, N + 1, argc + 1) * N[1].y + N[0].x;
  TWELVE(SHIFT, b)
#define SUM(N) total += sum(N, argc + 4);
  TWELVE(SUM, c)
#define GROW(N) { struct Pair *block = malloc(sizeof *block); *block = N[0]; total += grow(block, argc); }
  TWELVE(GROW, b)
  printf("%d\n", total);
}
