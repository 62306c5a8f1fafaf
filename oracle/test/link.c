// A kernel that does not fit its wrapper fails a check that needs no run, so a replay sees it too.
// DEFINE: %{lying} = rm-struct-check %s --load-pass-plugin=%impostor --top=kernel --hardware --kernel-only --json
// RUN: env LIE=none %{lying}
// RUN: env LIE=renames exits 1 %{lying} | FileCheck %s
// RUN: env LIE=renames exits 1 %{lying} --checks=link --no-run | FileCheck %s
// CHECK-DAG: "check": "link"
// CHECK-DAG: "verdict": "invalid-ir"
//
// Each error of the compiler's is a fault of its own, so the first line has it.
// RUN: env LIE=misspells exits 1 rm-struct-check %s --load-pass-plugin=%impostor --top=kernel --emit=c \
// RUN:   | FileCheck %s --check-prefix=SOURCE
// SOURCE: invalid-ir: the emitted source does not compile: kernel.c:{{.*}} error:
struct Pair { short a; int b; };

int kernel(struct Pair pair) { return pair.a - pair.b; }

int main(void) { return kernel((struct Pair){2, 2}); }
