// A program that breaks the pass's one assumption is told where, and no miscompile hides behind it.

// RUN: exits 3 rm-struct-check %s -DWAY=1 | FileCheck %s --check-prefix=SUBSCRIPT
// RUN: exits 3 rm-struct-check %s -DWAY=2 --json | FileCheck %s --check-prefix=STEP
// RUN: rm-struct %s -DWAY=1 -o %t.bc
// RUN: exits 3 rm-struct-check %s -DWAY=1 --flattened=%t.bc | FileCheck %s --check-prefix=SUBSCRIPT
// RUN: exits 0 rm-struct-check %s -DWAY=1 --assume=none | not grep assumption

// Without the assumption nothing is excused, and with it only what it accounts for.
// RUN: exits 1 rm-struct-check %s -DWAY=1 --flattened=%t.bc --assume=none | not grep subscript
// RUN: exits 1 rm-struct-check %s -DWAY=1 --load-pass-plugin=%faults \
// RUN:   --passes='rm-struct<whole-program>,plant<lost-store>' | FileCheck %s --check-prefix=FAULT
// FAULT: mismatch:
// FAULT: note: a subscript leaves its array in {{.*}}, but the assumption does not account

// The source is compiled once more for its subscripts, which the optimiser turns into offsets.
// RUN: exits 0 rm-struct-check %s -DWAY=3 -O2 | FileCheck %s --check-prefix=HARMLESS

// From source, an array in a global decays too. In optimised IR, no GEP is taken for a subscript.
// RUN: exits 3 rm-struct-check %s -DWAY=4 | grep 'a subscript leaves its array'
// RUN: clang -DWAY=1 -c -emit-llvm -Xclang -disable-O0-optnone %s -o - | opt -passes=sroa,gvn -o %t.bc
// RUN: exits 0 rm-struct-check %t.bc | not grep assumption

// A block of whole elements must stay in its array too.
// RUN: exits 3 rm-struct-check %s -DWAY=5 | FileCheck %s --check-prefix=BLOCK

// RUN: exits 0 rm-struct-check %s -DWAY=0 | not grep assumption

// In a module without a data layout, an array has the size that the host gives it.
// RUN: exits 0 rm-struct-check %corpus/regressions/end_of_single_element.ll | not grep assumption

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Rows { int a[4], b[4]; } rows;
struct Tail { int count, items[1]; };
struct Mark { short seen; int rest; } mark;

static int *advance(int *from, int by) {
  // STEP: "excuse": "assumption"
  // STEP: "subscript": "{{.*}}assumption.c:[[@LINE+1]]"
  return from + by;
}

int main(int argc, char **argv) {
  struct Rows own = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  mark.seen = 7;
  if (WAY == 1)
    // SUBSCRIPT: inconclusive: the program breaks the pass's assumption: a subscript leaves its array in {{.*}}assumption.c:[[@LINE+1]];
    rows.a[argc + 4] = 50;
  if (WAY == 2)
    *advance(own.a, argc + 4) = 60;
  if (WAY == 4)
    *advance(rows.a, argc + 4) = 70;
  if (WAY == 5) {
    size_t bytes = (argc + 4) * sizeof(int);
    // BLOCK: a subscript leaves its array in {{.*}}assumption.c:[[@LINE+1]];
    memmove(own.a + 1, own.a, bytes);
  }
  if (WAY == 3) {
    int grid[2][2] = {{1, 2}, {3, 4}};
    // HARMLESS: note: the program breaks the pass's assumption, though to no effect here: {{.*}}assumption.c:[[@LINE+1]]
    printf("%d\n", grid[0][argc + 1]);
  }
  if (WAY == 0) {
    // All of this is allowed: the end of an array, a step from a member's address or by bytes, a
    // trailing array, and a fill of bytes.
    int sum = 0;
    for (int *p = own.a; p != advance(own.a, 4); p++)
      sum += *p;
    struct Tail *tail = calloc(1, sizeof *tail + 16);
    printf("%d %d %d %d\n", sum, ((int *)&own.a)[argc + 4], ((char *)own.a)[argc + 19],
           tail->items[argc + 2]);
    free(tail);
    struct Rows wiped;
    memset(wiped.a, 0, argc + 31);
    printf("%d\n", wiped.b[argc]);
  }
  printf("%d %d %d\n", rows.b[argc], own.b[argc], mark.seen);
}
