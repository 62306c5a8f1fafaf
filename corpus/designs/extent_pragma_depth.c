// An interface pragma's depth is the extent of a port whose length is only known at run time.
// Flags: --top=kernel --hardware --strict
// Lists: from[32]
// Lists: to[32]
#include <stdio.h>
void kernel(const int *from, int *to, int count) {
#pragma HLS INTERFACE m_axi port=from depth=32
#pragma HLS INTERFACE m_axi port=to depth=32
  for (int i = 0; i < count; i++) to[i] = from[i] + 7;
}
int main(void) {
  int a[32] = {1, 2, 3}, b[32];
  kernel(a, b, 32);
  printf("%d %d\n", b[2], b[31]);
}
