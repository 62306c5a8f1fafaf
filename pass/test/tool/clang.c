// The plugin in clang runs at the start of the pipeline, at any level, and on optnone functions.

// DEFINE: %{clang} = clang -g -fno-discard-value-names -fpass-plugin=%plugin %s
// RUN: %{clang} -O0 -S -emit-llvm -o %t.ll && FileCheck %s --check-prefixes=CHECK,O0 < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll
// RUN: %{clang} -O2 -S -emit-llvm -o %t.ll && FileCheck %s < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll
// RUN: %{clang} -O2 -Rpass=rm-struct -Rpass-missed=rm-struct -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: exits 42 timeout 60 %t

struct pair { short low; int high; };

// CHECK-DAG:  @pairs.low = internal {{.*}}global [4 x i16]
// CHECK-DAG:  @pairs.high = internal {{.*}}global [4 x i32]
// REMARK-DAG: remark: 'pairs' is split [-Rpass=rm-struct]
static struct pair pairs[4];

// CHECK-DAG:  @visible = dso_local {{.*}}global [2 x i32] [i32 5, i32 6]
// REMARK-DAG: remark: 'visible' is packed: other modules can see it [visible-symbol]
struct pair visible = {5, 6};

// CHECK: define internal {{.*}}i32 @product(i16 {{.*}}%p.low, i32 {{.*}}%p.high) {{.*}}#[[ATTRIBUTES:[0-9]+]]
// O0:    attributes #[[ATTRIBUTES]] = { noinline nounwind optnone
__attribute__((noinline)) static int product(struct pair p) { return p.low * p.high; }

int main(int argc, char **argv) {
  pairs[argc] = (struct pair){visible.low + argc, visible.high + argc};
  return product(pairs[1]);
}
