// What a kernel allocates within a bound, and does not keep, is a local.
// RUN: each-top %s --hardware
// RUN: for top in bounded records chosen; do \
// RUN:   rm-struct %s --top=$top --hardware --strict --kernel-only -o %t.ll && unfit %t.ll && \
// RUN:   not grep '^declare.*@\(malloc\|calloc\|free\|_Z[nd]\)' %t.ll || exit; \
// RUN: done
#include <cstdio>
#include <cstdlib>
struct Pair { int x; short y; };

// TOP: bounded => split
int bounded(int n) {
  int sum = 0;
  for (int turn = 1; turn < 4; turn++) {
    int *counts = static_cast<int *>(calloc((n & 7) + 1, sizeof(int)));
    counts[n & 7] += turn;
    sum += counts[0] + counts[n & 7];
    free(counts);
  }
  return sum;
}

// TOP: records => split
int records(int n) {
  Pair *pairs = new Pair[8];
  for (int i = 0; i < 8; i++) pairs[i] = {i * n, short(i)};
  const int found = pairs[n & 7].x + pairs[3].y;
  delete[] pairs;
  return found;
}

// TOP: chosen => split
int chosen(int n) {
  int small[2];
  int *room = n & 1 ? small : static_cast<int *>(malloc(64));
  room[n >> 1 & 1] = n;
  const int found = room[n >> 1 & 1];
  if (room != small) free(room);
  return found;
}

// TOP: unbounded => call-without-body
int unbounded(int n) {
  int *all = static_cast<int *>(calloc(n + 1, sizeof(int)));
  all[n] = n;
  const int found = all[n / 2];
  free(all);
  return found;
}

// The block of one turn is still in use in the next.
// TOP: overlapping => call-without-body
int overlapping(int n) {
  int *last = nullptr, sum = 0;
  for (int turn = 0; turn < 4; turn++) {
    int *own = static_cast<int *>(malloc(sizeof(int)));
    *own = turn * n;
    sum += last ? *last : 0;
    free(last);
    last = own;
  }
  free(last);
  return sum;
}

// TOP: kept => call-without-body
int kept(int n) {
  static int *total;
  if (!total) total = static_cast<int *>(calloc(1, sizeof(int)));
  return *total += n;
}

int main() {
  for (int n = 0; n < 10; n++)
    printf("%d %d %d %d %d %d\n", bounded(n), records(n), chosen(n), unbounded(n), overlapping(n), kept(n));
}
