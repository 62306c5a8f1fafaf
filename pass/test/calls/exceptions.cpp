// An exception that leaves the kernel takes along what the kernel has written.
// RUN: each-top %s
#include <cstdio>
struct Stats { int tried, failed; };
struct Count { int &to; ~Count() { to++; } };

// TOP: throws => split
// TOP: throws --hardware => stops exception
__attribute__((noinline)) int throws(Stats &s, int x) {
  Count failures{s.failed};
  s.tried++;
  if (x < 0) throw x;
  return x;
}

// TOP: catches => split
// TOP: catches --hardware => unknown-memory
__attribute__((noinline)) void catches(Stats &s, int x) {
  try { s.tried++; if (x < 0) throw 1; } catch (int) { s.failed++; }
}

int main() {
  Stats s = {};
  catches(s, -1);
  try { throws(s, 1), throws(s, -1); } catch (int) {}
  std::printf("%d %d\n", s.tried, s.failed);
}
