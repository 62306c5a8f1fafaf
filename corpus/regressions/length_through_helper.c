// One helper clears a whole struct, reached from its first member, and also part of that member.
#include <stdio.h>
#include <string.h>
struct record { int head[3]; int tag; long total; };
__attribute__((noinline)) void clear(void *p, size_t n) { memset(p, 0, n); }
int main(void) {
  struct record r = {{1, 2, 3}, 4, 5};
  clear((struct record *)r.head, sizeof r);
  clear(r.head, 4);
  printf("%d %ld\n", r.tag, r.total);
}
