// Any jump that enters no loop in its middle is written with `if`, `for`, `break` and flags.
//
// RUN: rm-struct-check %s --top=kernel --emit=c --link=before | grep ^match
// RUN: rm-struct-check %s --top=kernel --emit=vitis --link=before -O2 | grep ^match
// RUN: rm-struct %s --top=kernel --emit=c -o - | FileCheck %s --implicit-check-not=goto
#include <stdio.h>

static int cursor;

// CHECK-LABEL: static int kernel_find(int wanted, const int grid[4][4])
// CHECK:         for (int y = 0; y < 4; y++) { // flow.c:[[#@LINE+4]], trip count at most 4
// CHECK-NEXT:      for (int x = 0; x < 4; x++) {
// CHECK:               return 4 * y + x;
__attribute__((noinline)) static int find(const int grid[4][4], int wanted) {
  for (int y = 0; y < 4; y++)
    for (int x = 0; x < 4; x++) {
      if (grid[y][x] < 0)
        continue;
      if (grid[y][x] == wanted)
        return 4 * y + x;
    }
  return -1;
}

__attribute__((noinline)) static int decode(int code, int sum) {
  switch (code & 7) {
  case 0:
  case 5:
    sum += 3;
    [[fallthrough]];
  case 1:
    if (sum & 1)
      break;
    cursor++;
    [[fallthrough]];
  case 2:
    return sum ^ cursor;
  default:
    goto late;
  }
  cursor += 2;
late:
  return sum - code;
}

// The variables of a loop change all at once, and its step reads `cursor` before that changes.
__attribute__((noinline)) static int rotate(int a, int b, int c) {
  for (int i = 0; i < 40;) {
    const int first = a;
    a = b, b = c, c = first;
    i = cursor;
    cursor = 41 - (a & 1) * (cursor == 0) * 20;
  }
  return a + 2 * b + 4 * c;
}

// A loop that tests at its end gets a test at its top, and what it has computed outlives it.
// CHECK-LABEL: static int kernel_last(
// CHECK:         for (int i = 0; i < 3; i++) { // flow.c:{{.*}}, trip count 3
__attribute__((noinline)) static int last(int n) {
  static int seen[4];
  int i = 0, *latest;
  do {
    latest = &seen[(i + n) & 3];
    *latest += i;
  } while (++i != 3);
  return *latest ^= n;
}

// The only way to the end of the outer loop leaves the inner one in its middle.
__attribute__((noinline)) static int nested(int n) {
  int sum = 0;
  for (int round = 0; round < 3; round++)
    for (;;) {
      if (sum > 60)
        return -sum;
      cursor += n;
      if (++sum % 4 == 0)
        break;
      cursor ^= sum;
    }
  return sum + cursor;
}

int kernel(const int grid[4][4], int n) {
  int sum = 0;
  do {
    cursor = 0;
    sum += rotate(n, sum & 15, 5) + decode(n, find(grid, n));
    sum += last(n) + nested(n);
  } while (--n % 5 && sum < 900);
  return sum;
}

int main(void) {
  const int grid[4][4] = {{3, -1, 7}, {9, 2, -4, 11}, {-2}, {1, 14, 6, 5}};
  for (int n = 0; n < 20; n++)
    printf("%d\n", kernel(grid, n));
}
