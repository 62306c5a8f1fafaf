// LLVM 22.1's code generator for x86 gets this loop wrong once it is unrolled. A campaign sees that
// on its JIT, and blames no pass.
// REQUIRES: llvm-22

// RUN: rm -rf %t && mkdir -p %t/own && cd %t && cp %s own
// A release of LLVM that has the fix leaves nothing to find.
// RUN: if clang -O1 -c -emit-llvm %s -o - | lli | grep -e -1; then exit 0; fi

// RUN: exits 1 rm-struct-campaign run --out=c --corpus=own --seeds=1 --jobs=1 --any-pass \
// RUN:   --passes='default<O1>' | FileCheck %s
// CHECK:      mismatch with {{.*}}vector; 1 program; {{[1-3][0-9]}} lines{{$}}
// CHECK-NEXT: culprit codegen (LLVM's code generator)
// RUN: exits 1 rm-struct-campaign replay c
// RUN: not grep rm-struct c/findings/*/repro.sh && exits 1 c/findings/*/repro.sh

// So it does if the modules before and after the pipeline both meet the fault.
// RUN: mkdir ir && cp c/findings/*/reduced.ll ir
// RUN: exits 1 rm-struct-campaign run --out=both --corpus=ir --seeds=1 --jobs=1 --any-pass \
// RUN:   --passes='internalize<preserve-gv=main>' --reduce-time=0 | grep 'culprit codegen'

#include <stdio.h>
typedef signed char Bytes __attribute__((vector_size(8)));
Bytes state;
int *squaring;
int main(void) {
  state = state <= 0;
  for (int round = 0; round < 4; round++) {
    state = __builtin_shufflevector(state, state, 1, 4, 2, 6, 3, 0, 1, 7);
    if (squaring) state *= state;
  }
  printf("%d\n", state[5]);
}
