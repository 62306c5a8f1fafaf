// The bench may call a helper first, and so decide the value of its static local.
// RUN: each-top %s --hardware
// RUN: rm-struct-check %s --top=variable --hardware --kernel-only
// RUN: rm-struct %s --top=variable --hardware --list | FileCheck %s
// CHECK: variable.flat(in i32 x, inout i32 *seen, inout i8 *seen_initialised, out i32 result)
#include <cstdio>
struct Tap { int weight; Tap(int w) : weight(w) {} };

// TOP: variable => split
int first(int v) { static int seen = v; return seen++; }
int variable(int x) { return first(10) + x; }

// TOP: constant => shared-state
int fixed(int v) { static const int seen = v; return seen; }
int constant(int x) { return fixed(10) + x; }

// A table that depends on no caller stays inside.
// TOP: table => split
int tap(int i) { static const Tap taps[2] = {3, 4}; return taps[i & 1].weight; }
int table(int x) { return tap(x); }

int main(int argc, char **) {
  std::printf("%d %d\n", first(argc), fixed(argc));
  std::printf("%d %d %d\n", variable(1), constant(1), table(1));
}
