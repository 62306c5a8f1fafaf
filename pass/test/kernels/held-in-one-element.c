// The port has one element, but the kernel subscripts it. The wrapper puts the addresses of its own
// copies where the port holds a pointer, and must not hand those back to the caller.
// RUN: for options in -O0 -O2 --hardware; do \
// RUN:   rm-struct-check %s --top=kernel --port=jobs=1 --port=jobs.items=2 $options || exit; \
// RUN: done
// RUN: exits 3 rm-struct-check %s --top=kernel --port=jobs=1 --port=jobs.items=2 -- next | FileCheck %s
// CHECK: [outside-extent]
// RUN: exits 2 rm-struct %s --top=kernel --port=jobs=1 --port=jobs.items=2 -DSTEPS -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STEPS
// STEPS: the kernel may change that pointer
// RUN: rm-struct-check %s --top=first --port=row=1 --port=row.cells=2
// RUN: rm-struct-check %s --top=first --port=row=1 --port=row.cells=2 -- next
#include <stdio.h>

struct Item { int key, value; };
struct Job { struct Item *items; int total; };

__attribute__((noinline)) int kernel(struct Job *jobs, int which) {
  jobs[0].total++;
#ifdef STEPS
  jobs[which].items++;
#endif
  return jobs[which].items[1].value += jobs[which].items[0].key;
}

struct Row { int *cells; };

__attribute__((noinline)) int first(struct Row *row, int which) { return row[which].cells[1]; }

int main(int count, char **words) {
  struct Item items[2] = {{1, 2}, {3, 4}};
  struct Job jobs[2] = {{items, 5}, {items, 6}};
  struct Row rows[2] = {{&items[0].key}, {&items[1].key}};
  printf("%d\n", first(rows, count - 1));
  const int result = kernel(jobs, count - 1);
  printf("%d %d %d %d\n", result, jobs[0].items == items, jobs[0].total, items[1].value);
}
