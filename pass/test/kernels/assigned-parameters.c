// A port has the name of its own parameter, not that of one that it is assigned to.
// RUN: for level in -O0 -O2; do \
// RUN:   rm-struct %s --top=kernel $level --list | FileCheck %s && \
// RUN:   rm-struct-check %s --top=kernel $level || exit; \
// RUN: done
// CHECK: function kernel.flat(in i32 *first.low, in i32 *first.high, unused {{.*}}second
#include <stdio.h>

struct Pair { int low, high; };

__attribute__((noinline)) int kernel(struct Pair *first, struct Pair *second) {
  const int low = first->low;
  second = first;
  return low + second->high;
}

int main(int count, char **words) {
  struct Pair pairs[2] = {{count, 2}, {3, 4}};
  printf("%d\n", kernel(&pairs[0], &pairs[1]));
}
