// A pointer in memory whose targets are known becomes an index.
// RUN: each-top %s --hardware
// RUN: for top in cursor buffers table passed_on; do \
// RUN:   rm-struct %s --top=$top --hardware --strict --kernel-only -o %t.ll && unfit %t.ll && \
// RUN:   not grep -E '(load|store) ptr' %t.ll || exit; \
// RUN: done
#include <stdio.h>

// TOP: cursor => split
int cursor(int step) {
  static const unsigned char bytes[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  static const unsigned char *at = bytes + 2;
  if (at >= bytes + 7) at = bytes;
  at += step & 1;
  return *at++ + (int)(at - bytes);
}

// TOP: buffers => split
int buffers(int x) {
  static short ping[4], pong[2][3];
  static short *front, *back = &pong[1][0];
  if (!front) front = ping + 1;
  short *was = front;
  front = back, back = was;
  front[x % 3] += x;
  return back[(x + 1) % 3] + (front == ping + 1);
}

// TOP: table => split
int table(int x) {
  static const int low[2] = {1, 2}, high[3] = {30, 40, 50};
  static const int *const rows[4] = {high + 1, 0, low, high};
  return rows[x & 3] ? rows[x & 3][x >> 2 & 1] : -1;
}

static int cells[4][5], *writer = cells[0], *reader;
__attribute__((noinline)) static void put(int *to, int x) { *to = x; }
// TOP: passed_on => split
int passed_on(int x) {
  reader = writer;
  writer = &cells[x & 3][x % 5];
  put(writer, x);
  return *reader + cells[1][1];
}

// TOP: outside => unknown-memory
int outside(int *const rows[2], int x) {
  static int own[2] = {5, 6}, *last = own;
  const int found = last[1];
  last = x & 1 ? own : rows[x >> 1 & 1];
  return found;
}

int main(void) {
  int first[2] = {7, 8}, second[2] = {9, 10}, *const rows[2] = {first, second};
  for (int x = 0; x < 24; x++)
    printf("%d %d %d %d %d\n", cursor(x), buffers(x), table(x), passed_on(x), outside(rows, x));
}
