// The port is room for a struct, and in optimised IR its type is in doubt as well.
// RUN: clang -O1 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=kernel --port=cells=10 -o %t 2>&1 | FileCheck %s
// CHECK: 'cells' in 'kernel' is packed: {{.*}} [untyped-storage]
// CHECK: 1 struct variable: 0 split, 0 merged, 1 packed
struct Cell {
  char room[16];
};

struct Pair {
  int first;
  short second;
};

int kernel(struct Cell *cells, int row, int column) {
  struct Pair *pairs = (struct Pair *)(cells[row].room + 4);
  pairs[column].second = 3;
  return cells[column].room[row] + pairs[column].first;
}
