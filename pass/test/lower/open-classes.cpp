// A call that may reach an object from another module stays virtual, even if this module knows one
// override only. The classes that no such object meets are lowered all the same.

// RUN: rm-struct %s -o %t.ll --list 2>&1 | FileCheck %s
// RUN: clang++ -w -DOUTSIDE %s -c -o %t.o && clang++ -w %t.ll %t.o -o %t
// RUN: timeout 60 %t | FileCheck %s --check-prefix=OUT
// OUT: 13 1004 210

struct Filter {
  int calls = 0;
  virtual int run(int x) { return x + ++calls; }
};
Filter *chosen();
int step(int x), inspect(Filter &);

#ifndef OUTSIDE
struct Scale {
  short factor = 10;
  virtual int apply(int x) { return x * factor; }
};

int step(int x) {
  // CHECK-DAG: warning: 'own' in 'step' is packed: {{.*}} [virtual-call]
  Filter own, *filter = x > 0 ? &own : chosen();
  // CHECK-DAG: split 'scale' in 'step': i64 scale.vptr, i16 scale.factor
  Scale scale, *through = &scale;
  return filter->run(through->apply(x)) + 2;
}

int lend() {
  // CHECK-DAG: warning: 'lent' in 'lend' is packed: {{.*}} [foreign-call]
  Filter lent;
  return inspect(lent);
}
#else
#include <cstdio>
struct Foreign : Filter {
  int run(int x) override { return x + 1002; }
} foreign;
Filter *chosen() { return &foreign; }
int inspect(Filter &f) { return f.run(209); }
int lend();
int main() { std::printf("%d %d %d\n", step(1), step(0), lend()); }
#endif
