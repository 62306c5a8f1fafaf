// A declared size is the extent: through a macro or a typedef, and whatever a prototype says.
// RUN: rm-struct %s --top=kernel --strict --list -o %t.ll | FileCheck %s
// RUN: rm-struct %s --cflags=-xc++ --top=kernel --strict --list | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.ll
// CHECK: (in i8 a.x[6], in i32 a.y[6], out i8 b.x[3], out i32 b.y[3], unused i8 c.x[5], in i32 c.y[5], in i32 n[2], unused i32 spare)

// RUN: rm-struct %s --top=kernel --port=a=7 --list | FileCheck %s --check-prefix=BEYOND
// BEYOND: (in i8 a.x[7], in i32 a.y[7],
#include <stdio.h>
#define N 3
struct point { char x; int y; };
typedef struct point Row[N];
void kernel(const struct point *a, Row b, struct point c[2], int n[], int spare);
void kernel(const struct point a[2 * N], Row b,
            struct point c[5], int n[2], int spare) {
  b[n[0]] = a[n[1]];
  b[0].y = c[n[1] - 1].y;
}
int main(void) {
  struct point a[6] = {{0}}, b[3] = {{0}}, c[5] = {{0}};
  int n[2] = {2, 5};
  a[5].x = 7, c[4].y = 9;
  kernel(a, b, c, n, 0);
  printf("%d %d\n", b[2].x, b[0].y);
}
