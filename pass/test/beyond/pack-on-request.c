// --pack and the annotation pack the named variable alone, without a warning, and pass --strict.

// RUN: rm-struct --strict --pack=wire --pack=main:scratch %s -o %t.ll --list 2> %t.err \
// RUN:   | FileCheck %s
// RUN: FileCheck %s --check-prefix=QUIET --implicit-check-not=warning < %t.err
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll
// QUIET: 6 struct variables: 2 split, 0 merged, 4 packed

#define PACK __attribute__((annotate("rm_struct.pack")))

struct header { int kind; int length; };

// CHECK-DAG: packed 'wire': i32 wire[2]
// IR:        @wire = {{.*}}global [2 x i32] [i32 1, i32 2]
struct header wire = {1, 2};
// CHECK-DAG: packed 'marked': i32 marked[2]
struct header marked PACK = {3, 4};
// CHECK-DAG: split 'plain': i32 plain.kind, i32 plain.length
struct header plain = {5, 6};

int other(void) {
  // CHECK-DAG: split 'scratch' in 'other':
  struct header scratch = marked;
  return scratch.kind + scratch.length;
}

int main(void) {
  // CHECK-DAG: packed 'scratch' in 'main': i32 scratch[2]
  struct header scratch = plain;
  // CHECK-DAG: packed 'noted' in 'main': i32 noted[2]
  struct header noted PACK = wire;
  return scratch.length + noted.length + other();
}
