// A burst copy of constant length states the extent of its port.
// Flags: --top=kernel --hardware --strict
// Lists: bus[24]
#include <stdio.h>
#include <string.h>
void kernel(int *bus) {
  int line[24];
  memcpy(line, bus, sizeof line);
  for (int i = 0; i < 24; i++) line[i] ^= i;
  memcpy(bus, line, sizeof line);
}
int main(void) {
  int v[24] = {9, 8, 7};
  kernel(v);
  for (int i = 0; i < 24; i++) printf("%d\n", v[i]);
}
