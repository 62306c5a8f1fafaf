// A stop that the program gives cause for is no counterexample, and nor is what it cuts off.
// RUN: exits 3 rm-struct-check %s --top=fail --hardware --prove | FileCheck %s
// CHECK: inconclusive: {{.*}}exit
//
// Optimised, debug info does not show the prover that a byte of `given` is a `bool`.
// RUN: exits 3 rm-struct-check %s --top=copy --hardware --prove -O2 | FileCheck %s --check-prefix=WIDE
// WIDE: inconclusive:
// WIDE: [too-wide]
//
// Nor is what a kernel alone does where an assertion has failed.
// RUN: exits 3 rm-struct-check %s --top=checked --hardware --kernel-only --prove
#include <assert.h>
#include <stdlib.h>

struct Sample { char tag; _Bool valid; float level; };

void fail(struct Sample *out, int code) {
  if (code)
    exit(1);
  out->tag = 0;
}

int checked(struct Sample *in, int divisor) {
  assert(divisor > 0);
  return in->tag / divisor;
}

void copy(struct Sample given, struct Sample out[6]) {
  out[given.tag & 3] = out[4];
  for (int i = 0; i < 6; i++)
    out[i].valid = given.valid;
  out[2].valid = (int)(given.level * 64) + given.valid & 1;
}
