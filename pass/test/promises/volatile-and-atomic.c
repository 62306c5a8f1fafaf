// A volatile access becomes one volatile access per piece. An atomic one is never cut.

// RUN: rm-struct %s -o %t.ll --list | FileCheck %s --check-prefix=LIST
// RUN: FileCheck %s < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll

#include <stdio.h>

struct status { short code; int count; };
volatile struct status device = {1, 2};

// LIST: split 'counters': i32 counters.hits, i16 counters.owner
struct { _Atomic int hits; short owner; } counters;
// LIST: merged 'lock': i64 lock.low_to_high, i32 lock.spare
_Alignas(8) struct { int low, high, spare; } lock;

// CHECK-LABEL: define {{.*}} @poll(
// CHECK-NOT:     volatile
// CHECK:         load volatile i16, ptr @device.code
// CHECK-NOT:     @device.code
// CHECK:         load volatile i32, ptr @device.count
// CHECK-NOT:     @device.co
// CHECK:         store volatile i32 {{.*}}, ptr @device.count
// CHECK-NOT:     @device.co
int poll(void) {
  struct status seen = device;
  device.count = seen.count + 1;
  return seen.code;
}

// CHECK-LABEL: define {{.*}} @main(
// CHECK:         atomicrmw add ptr @counters.hits, i32 {{.*}} seq_cst
// CHECK:         store atomic i64 {{.*}}, ptr @lock.low_to_high release, align 8
int main(void) {
  counters.hits += poll();
  __atomic_store_n((long long *)&lock, 0x300000004, __ATOMIC_RELEASE);
  printf("%d %d %d %d %d\n", counters.hits, counters.owner, lock.low, lock.high, lock.spare);
}
