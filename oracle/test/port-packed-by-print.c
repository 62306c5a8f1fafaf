// Only the simulation prints, so only it packs the port. The kernel alone then fits no wrapper.
// RUN: not rm-struct-check %s --top=kernel --hardware --kernel-only 2>&1 | FileCheck %s
// CHECK-NOT: invalid-ir
// CHECK: code that only the simulation has packs a port
#include <stdio.h>

struct Entry { char name[6]; int count; };

int kernel(struct Entry *entry) {
  printf("%2$.*1$s\n", entry->count, (char *)entry);
  return ++entry->count;
}

int main(void) { return kernel(&(struct Entry){"name", 2}) != 3; }
