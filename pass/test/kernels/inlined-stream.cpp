// The optimiser has inlined the members of the stream. It stays a memory, and the report says so.
// RUN: clang -g -fstandalone-debug -O1 -c -emit-llvm %s -o %t.bc
// RUN: exits 1 rm-struct %t.bc --top=kernel --hardware --stream=Fifo --strict -o %t.ll 2>&1 | FileCheck %s
// CHECK: 'in' does not become FIFOs [opaque-stream]
// RUN: exits 2 rm-struct %t.bc --top=kernel --hardware --stream=Fifo --aggregate=in -o %t.ll 2>&1 \
// RUN:   | grep -e '--aggregate=in cannot apply: it does not become FIFOs'

// RUN: rm-struct %s --top=kernel --hardware --stream=Fifo --aggregate=in --strict -o %t.ll
struct Fifo {
  int Slots[4];
  unsigned Head;
  int read() { return Slots[Head++ % 4]; }
};

extern "C" int kernel(Fifo &in) { return in.read(); }
