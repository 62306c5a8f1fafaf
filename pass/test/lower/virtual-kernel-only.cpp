// A virtual call that cannot be made direct stays in the kernel alone. It is no failed assertion.
//
// RUN: clang++ -g -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=kernel --hardware --kernel-only -S -o - 2>&1 | FileCheck %s
// RUN: rm-struct-check %t.ll --top=kernel --hardware --kernel-only --link=before | grep ^match
// CHECK-NOT: assertion
// CHECK:     call void %
#include <cstdio>

struct Own {
  virtual int run(int x) { return x + 1; }
};
struct Given {
  int total = 0;
  virtual void add(int x) { total += x; }
};

int kernel(int x, Given &given) {
  Own own, *through = &own;
  x = through->run(x);
  if (x > 2)
    given.add(x);
  return x;
}

int main() {
  Given given;
  const int result = kernel(4, given);
  std::printf("%d %d\n", result, given.total);
}
