/* An element that knows its own index finds the struct whose first member is its array. */
#include <stdio.h>
struct slot { int index; short value; };
struct owner { struct slot slots[4]; int tag; long sum; };
struct owner owners[2];
__attribute__((noinline)) static int tag_of(struct slot *s) { return ((struct owner *)(s - s->index))->tag; }
int main(void) {
  for (int k = 0; k < 2; k++) {
    owners[k].tag = 10 + k;
    for (int i = 0; i < 4; i++) owners[k].slots[i].index = i;
  }
  for (int k = 0; k < 2; k++)
    for (int i = 0; i < 4; i++) printf("%d\n", tag_of(&owners[k].slots[i]));
  return 0;
}
