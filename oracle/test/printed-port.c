// Only the kernel alone can aggregate a port that is printed. Without a wrapper nothing can run,
// which is no fault of the pass.
// RUN: not rm-struct-check %s --top=name --port=text=3 --hardware --aggregate=text --kernel-only \
// RUN:   2>&1 | FileCheck %s
// CHECK-NOT: invalid-ir
// CHECK: --aggregate=text cannot apply
#include <stdio.h>

void name(const char *text) { puts(text); }

int main(void) { name("go"); }
