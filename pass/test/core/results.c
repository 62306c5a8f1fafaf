// A struct result becomes one output pointer per field, whether it was coerced or went by sret.

// RUN: for level in -O0 -O2; do \
// RUN:   rm-struct --strict $level %s -o %t.ll && FileCheck %s < %t.ll && \
// RUN:   rm-struct-check $level %s --flattened=%t.ll || exit; \
// RUN: done

#include <stdio.h>
#define APART __attribute__((noinline))

struct small { short low, high; };
struct medium { int a, b, c; };
struct large { long row[4]; long tag; };

// CHECK: define internal void @small(i32 {{.*}}%n, ptr %result.low, ptr %result.high)
APART struct small small(int n) { return (struct small){n, 2 * n}; }
// CHECK: define internal void @medium(i32 {{.*}}%n, ptr %result.a, ptr %result.b, ptr %result.c)
APART struct medium medium(int n) { return (struct medium){n, n + 1, n + 2}; }
// CHECK: define internal void @large(ptr {{.*}}%result.row, ptr {{.*}}%result.tag, i32 {{.*}}%n)
APART struct large large(int n) { return (struct large){{n, 2, 3, 4}, 5 + n}; }

int main(int argc, char **argv) {
  struct small s = small(argc);
  struct medium m = medium(argc);
  struct large l = large(argc);
  printf("%d %d %d %d %d %ld %ld\n", s.low, s.high, m.a, m.b, m.c, l.row[argc], l.tag);
}
