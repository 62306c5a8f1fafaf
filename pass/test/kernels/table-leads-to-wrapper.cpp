// The top function stores a virtual table that lists it. The kernel alone must not bring along the
// wrapper, with a second copy of `total`.
// RUN: rm-struct %s --top=_ZN4NodeD2Ev --hardware --kernel-only -S -o - | FileCheck %s --implicit-check-not=rm_struct.check
// RUN: rm-struct-check %s --top=_ZN4NodeD2Ev --hardware --kernel-only --link=before
// CHECK: declare {{.*}} @_ZN4NodeD2Ev(
static int total;

struct Node {
  int weight = 3;
  virtual ~Node() { total += weight; }
};

int main() {
  { Node node; }
  return total - 3;
}
