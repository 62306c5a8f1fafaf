// Assertions and messages are left out, a function of libm is an operator, and the rest is hardware.
// Flags: --top=kernel --hardware --strict
// Lists: operator sqrtf: 1 call
// Lacks: printf|assert|puts|@exit
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
struct Probe { short x, y; };

static void trace(const struct Probe *probes, int count) {
  for (int i = 0; i < count; i++) printf("probe %d is at %d\n", i, probes[i].x);
}

int kernel(const struct Probe probes[6], int count) {
  assert(count > 0);
  if (count > 6) {
    puts("too many probes");
    exit(2);
  }
  trace(probes, count);
  int far = 0;
  for (int i = 0; i < count; i++)
    far += (int)sqrtf(probes[i].x * probes[i].x + probes[i].y * probes[i].y);
  return far;
}

int main(void) {
  const struct Probe probes[6] = {{3, 4}, {-5, 12}, {8, 15}, {0, 0}, {7, -24}, {1, 1}};
  for (int count = 1; count <= 6; count++) printf("%d\n", kernel(probes, count));
}
