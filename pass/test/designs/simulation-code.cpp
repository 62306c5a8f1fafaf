// What __SYNTHESIS__ leaves out runs with the bench, and is no part of the kernel.
// DEFINE: %{kernel} = %s --top=kernel --hardware --strict
// RUN: rm-struct %{kernel} -o %t.bc 2>&1 | FileCheck %s --implicit-check-not=error
// RUN: clang -w %s -o %t.before && clang %t.bc -o %t.after && diff <(%t.before) <(%t.after)
// CHECK: note: the output keeps the code that __SYNTHESIS__ leaves out

// RUN: rm-struct %{kernel} --kernel-only -o %t.ll && not grep -E '@realloc|history' %t.ll
// RUN: rm-struct-check %{kernel} --kernel-only

// An obstacle in the rest still fails, and is the only one that is shown.
// RUN: exits 1 rm-struct %{kernel} -DFAULT --list 2>&1 | FileCheck %s --check-prefix=FAULT --implicit-check-not=error
#ifdef __SYNTHESIS__
#error "a model such as this stays as it is"
#endif
#include <stdio.h>
#include <stdlib.h>
struct Count { short low; int high; };

int kernel(const Count counts[4]) {
  int sum = 0;
#ifdef FAULT
  // FAULT: error: 'slow' {{.*}} [scalar-in-memory]
  volatile int slow = 0;
  sum += slow;
#endif
  for (int i = 0; i < 4; i++) {
#if !defined(__SYNTHESIS__)
    static Count *history;
    static size_t seen;
    history = static_cast<Count *>(realloc(history, ++seen * sizeof(Count)));
    history[seen - 1] = counts[i];
    printf("%d\n", history[seen / 2].high);
#endif
    sum += counts[i].low * counts[i].high;
  }
  return sum;
}

int main() {
  const Count counts[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  printf("%d\n", kernel(counts));
}
