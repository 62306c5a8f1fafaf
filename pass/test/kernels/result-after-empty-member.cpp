// x86-64 returns this struct in one register, which holds its second eight bytes.
// RUN: for level in -O0 -O2; do \
// RUN:   rm-struct %s --top=kernel $level --list | FileCheck %s && \
// RUN:   rm-struct-check %s --top=kernel $level || exit; \
// RUN: done
// CHECK: function {{.*}}(in i32 step, out i64 result.count)
#include <stdio.h>

struct Tagged {
  struct Tag {} tag;
  unsigned long long count;
};

__attribute__((noinline)) Tagged kernel(unsigned step) { return {{}, step + 7}; }

int main(int count, char **) { printf("%llu\n", kernel(count).count); }
