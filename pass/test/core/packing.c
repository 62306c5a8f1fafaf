// What cannot be split is packed with its bytes and its name, and reported. That costs neither the
// other variables nor the other callers of a function: a packed caller passes member pointers,
// or, where the callee steps through an array, gets a clone.

// RUN: rm-struct %s -o %t.ll 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: FileCheck %s --implicit-check-not=define < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll

#include <stdio.h>
#include <string.h>

struct size { int w, h; };

// WARNING: packing.c:[[#@LINE+2]]: warning: 'seen' is packed: {{.*}} [bytes-observed]
// CHECK-DAG: @seen = {{.*}}global [4 x i32] [i32 65, i32 66, i32 67, i32 68]
struct size seen[2] = {{65, 66}, {67, 68}};
// CHECK-DAG: @own.w = internal global [2 x i32] [i32 3, i32 5]
// CHECK-DAG: @own.h = internal global [2 x i32] [i32 4, i32 6]
struct size own[2] = {{3, 4}, {5, 6}};

// CHECK: define internal i32 @area(ptr %s.w, ptr %s.h)
int area(const struct size *s) { return s->w * s->h; }

// CHECK: define internal i32 @width_at(ptr %s.w, i32
int width_at(const struct size *s, int at) { return s[at].w; }

// CHECK: define {{.*}} @main(
// CHECK:   call i32 @area(ptr @own.w, ptr @own.h)
// CHECK:   call i32 @area(ptr @seen, ptr getelementptr
// CHECK:   call i32 @width_at(ptr @own.w,
// CHECK:   call i32 @width_at.clone(ptr {{.*}}@seen,
// CHECK: define internal i32 @width_at.clone(
int main(int argc, char **argv) {
  // WARNING-NEXT: packing.c:[[#@LINE+1]]:18: note: the blocking use is the call of 'memchr' in 'main'
  printf("%d\n", memchr(seen, 67, sizeof seen) != NULL);
  printf("%d %d\n", area(own), area(seen));
  printf("%d %d\n", width_at(own, argc), width_at(seen, argc));
}
// WARNING: 2 struct variables: 1 split, 0 merged, 1 packed
