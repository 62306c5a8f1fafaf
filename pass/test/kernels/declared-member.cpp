// Limited debug info only declares the type of a member, and the only type that a use names is that
// of the first one. It must not be taken for the element of the port.
// RUN: clang -g -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o - | opt -passes='sroa,instcombine' -o %t.bc
// RUN: rm-struct-check %t.bc --top=kernel --hardware
// RUN: rm-struct %t.bc --top=kernel --hardware -o %t.ll 2>&1 | FileCheck %s
// CHECK: warning: 'state' in 'kernel' is packed: {{.*}} [unknown-layout]

// RUN: rm-struct-check %s --top=kernel --hardware --strict
#include <cstdio>

struct Flag {
  bool On;
  __attribute__((noinline)) void flip() { On = !On; }
};
struct Level {
  explicit Level(int Start);
  unsigned char Value;
};
struct State {
  Flag First;
  Level Second;
};

extern "C" int kernel(State &state) {
  state.First.flip();
  return state.Second.Value;
}

int main() {
  unsigned char Bytes[sizeof(State)] = {0, 200};
  auto Copy = __builtin_bit_cast(State, Bytes);
  std::printf("%d\n", kernel(Copy));
}
