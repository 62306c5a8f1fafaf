// The pass adds no division, and an operator is as narrow as its values.
// DEFINE: %{alone} = rm-struct %s --hardware --strict --kernel-only -S -o -
// RUN: each-top %s --hardware
// RUN: each-top %s --hardware --assume=none
// RUN: for top in rows walks distance; do \
// RUN:   %{alone} --top=$top > %t.ll && not grep -E '= [us](div|rem) ' %t.ll || exit; \
// RUN: done
// RUN: %{alone} --top=product | FileCheck %s --check-prefix=PRODUCT
// RUN: %{alone} --top=quotient | FileCheck %s --check-prefix=QUOTIENT
// RUN: for top in product quotient low_bits; do rm-struct-check %s --top=$top --hardware --prove || exit; done
#include <stdio.h>
struct Cell { int a; char b[8]; };

// TOP: rows => split
int rows(int column, int value) {
  static int lines[3][100];
  lines[0][column] = lines[1][column];
  lines[1][column] = lines[2][column];
  lines[2][column] = value;
  return lines[0][column] + lines[1][column];
}

// TOP: walks => split
int walks(int at, int value) {
  static short cube[3][7][5];
  char *bytes = (char *)cube;
  bytes[at * 3] = (char)value;
  return cube[at >> 5][at >> 3 & 3][at & 3] + bytes[209 - at];
}

// TOP: distance => split
int distance(int from, int to) {
  static struct Cell cells[64];
  struct Cell *first = cells + from, *last = cells + to;
  first->a += to;
  return (int)(last - first) + last->a;
}

// PRODUCT: = mul i16
// TOP: product => split
long product(signed char a, signed char b) { return (long)a * b; }

// The least number over -1 takes one more bit.
// QUOTIENT: = sdiv i9
// QUOTIENT: = urem i8
// TOP: quotient => split
long quotient(signed char a, signed char b) {
  return b == 0 ? 0 : (long)a / b + (long)(unsigned char)a % (unsigned char)b;
}

// TOP: low_bits => split
unsigned char low_bits(unsigned a, unsigned b) { return (a + b) ^ (a - b) >> 3; }

int main(void) {
  for (int i = 0; i < 64; i++)
    printf("%d %d %d\n", rows(i * 11 % 4 * 33, i), walks(i, i + 1), distance(i, 63 - i));
  unsigned long sum = 0;
  for (int a = -128; a < 128; a++)
    for (int b = -128; b < 128; b++)
      sum = sum * 31 + product(a, b) + quotient(a, b) + low_bits(a * 77777, b * 55555);
  printf("%lu\n", sum);
}
