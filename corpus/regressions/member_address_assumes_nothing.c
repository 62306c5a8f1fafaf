// Bytes of run-time number that begin at a member's address, or in an array of wider elements, go
// on into the next members. So does a trailing array in a block of several structs' size.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct S { char kind; unsigned char tag[3]; int a[2]; int last; };
struct Vec { int n; int v[2]; };
struct S global = {1, {2, 3, 4}, {5, 6}, 7};
__attribute__((noinline)) unsigned hash(const void *from, size_t n) {
  unsigned h = 0;
  for (const unsigned char *p = from; n--;) h = h * 31 + *p++;
  return h;
}
int main(int argc, char **argv) {
  struct S filled = global, copied = global;
  memset(filled.a, 1, 11 + argc);
  memcpy(&copied.tag, "abcdefghijklmno", 13 + argc);
  printf("%u %d %d\n", hash(&global.tag, 14 + argc), filled.last, copied.last);
  struct Vec *p = malloc(3 * sizeof *p);
  p->n = 7 + argc;
  for (int i = 0; i < p->n; i++) p->v[i] = i;
  printf("%d %d\n", p->n, p->v[5 + argc]);
  free(p);
}
