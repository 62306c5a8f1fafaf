// Globals and locals become one variable per field, each with its part of the initialiser.

// RUN: rm-struct --strict %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll

#include <stdio.h>

struct point { char x, y; };
struct shape { int id; struct point corner; short weight[3]; double gain; };

// CHECK-DAG: @global.id = internal global i32 1,
// CHECK-DAG: @global.corner.x = internal global i8 2,
// CHECK-DAG: @global.corner.y = internal global i8 3,
// CHECK-DAG: @global.weight = internal global [3 x i16] [i16 4, i16 5, i16 0],
// CHECK-DAG: @global.gain = internal global double 5.000000e-01,
struct shape global = {1, {2, 3}, {4, 5}, 0.5};

// CHECK-DAG: @fixed.x = internal {{.*}}constant i8 7,
// CHECK-DAG: @fixed.y = internal {{.*}}constant i8 8,
const struct point fixed = {7, 8};

// Clang gives this array a struct type, to spell its run of zeros.
// CHECK-DAG: @table = {{.*}}global [100 x i32] [i32 1, i32 2, i32 3, i32 0,
int table[100] = {1, 2, 3};

// A union is one field, and so is a storage unit of bit-fields.
// CHECK-DAG: @tagged.kind_flag = internal global i8 17,
// CHECK-DAG: @tagged.as = internal global i32 1065353216,
struct { unsigned char kind : 4, flag : 1; union { float real; int whole; } as; } tagged = {1, 1, {1}};

// CHECK-LABEL: define {{.*}} @main(
// CHECK-DAG:     %local.id = alloca i32
// CHECK-DAG:     %local.corner.x = alloca i8
// CHECK-DAG:     %local.weight = alloca [3 x i16]
int main(int argc, char **argv) {
  struct shape local = {9, {10, 11}, {12, 13, 14}, 1.5};
  const struct point *chosen = argc > 1 ? &global.corner : &fixed;
  local.weight[argc] += global.weight[argc];
  printf("%d %d %d %g\n", local.id, local.corner.x, local.weight[1], local.gain);
  printf("%d %d %d %g %d\n", global.id, chosen->x, chosen->y, global.gain, table[argc]);
  printf("%d %d %x\n", tagged.kind, tagged.flag, tagged.as.whole);
}
