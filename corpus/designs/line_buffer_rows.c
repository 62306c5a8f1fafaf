// A constant row and a column that is known only at run time need no divider. Nor does the loop
// that only prints leave the constant subscripts as byte offsets when it goes.
// Flags: --top=kernel --hardware --strict
// Lacks: = [us](div|rem)
#include <stdio.h>
struct Tap { unsigned char level; short slope; };

int kernel(unsigned column, unsigned char level) {
  static struct Tap rows[3][45];
  static int sums[3];
  for (int i = 0; i < 3; i++) printf("%d\n", sums[i]);
  rows[0][column] = rows[1][column];
  rows[1][column] = rows[2][column];
  rows[2][column].slope = level - rows[1][column].level;
  rows[2][column].level = level;
  sums[2] = sums[1] + rows[0][column].slope;
  sums[1] += rows[1][column].level;
  return sums[2];
}

int main(void) {
  for (unsigned i = 0; i < 140; i++) printf("%d\n", kernel(i % 45, (unsigned char)(i * 37)));
}
