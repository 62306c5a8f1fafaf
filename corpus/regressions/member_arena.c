// Pairs are kept in a member array, which the report must not count as split.
#include <stdio.h>
struct Pair { int x, y; };
static struct { long used; _Alignas(struct Pair) char room[64]; } arena;

int main(int argc, char **argv) {
  for (arena.used = 0; arena.used < 64; arena.used += sizeof(struct Pair))
    ((struct Pair *)&arena.room[arena.used])->y = arena.used + argc;
  const struct Pair *pairs = (void *)arena.room;
  printf("%d %d\n", pairs[argc].y, pairs[7].y);
  return 0;
}
