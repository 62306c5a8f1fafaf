// A struct pointer in a stack slot, a phi, a select or a result is one pointer per field.
// Comparisons and differences use one of them.

// RUN: for level in -O0 -O1; do \
// RUN:   rm-struct --strict $level %s -o %t.ll && FileCheck %s < %t.ll && \
// RUN:   rm-struct-check $level %s --flattened=%t.ll || exit; \
// RUN: done

#include <stdio.h>

struct pixel { char shade; int depth; } front[6], back[6];

// CHECK-LABEL: define internal void @find(
// CHECK-SAME:    %p.shade, {{.*}}%p.depth, {{.*}}%end.{{shade|depth}}, {{.*}}%result.shade, {{.*}}%result.depth)
// CHECK-COUNT-2: phi ptr
__attribute__((noinline)) struct pixel *find(struct pixel *p, struct pixel *end, int depth) {
  for (; p < end; p++)
    if (p->depth == depth)
      return p;
  return 0;
}

// CHECK-LABEL: define {{.*}} @main(
// CHECK-DAG:     select i1 {{.*}}, ptr @front.shade, ptr @back.shade
// CHECK-DAG:     select i1 {{.*}}, ptr @front.depth, ptr @back.depth
int main(int argc, char **argv) {
  struct pixel *row = argc > 1 ? front : back;
  for (int i = 0; i < 5 + argc; i++)
    row[i].shade = i + 1, row[i].depth = 10 * i;
  struct pixel *hit = find(row, row + 6, 40);
  printf("%td %d %d %d\n", hit - row, hit->shade, hit->depth, find(row, row + 6, 41) == 0);
}
