// A reference leads to one object, even where no range shows that the kernel stays in it.
// RUN: each-top %s
// RUN: each-top %s --hardware
#include <cstdio>
#include <cstring>
struct Pair { int x, y; };

// TOP: clears => split
void clears(Pair &p, int n) { std::memset(&p, 0, n * sizeof p); }
// TOP: clears_next => stops outside-extent
void clears_next(Pair &p, int n) { std::memset(&p, 0, n * sizeof p); }

int main(int argc, char **) {
  Pair pairs[3] = {{1, 2}, {3, 4}, {5, 6}};
  clears(pairs[0], argc);
  clears_next(pairs[1], argc + 1);
  std::printf("%d %d\n", pairs[0].y, pairs[2].x);
}
