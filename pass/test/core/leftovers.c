// What the pass makes dead goes. What was unused before stays, and is flattened like the rest.

// RUN: rm-struct --strict %s -o %t.ll
// RUN: opt -S -strip-debug %t.ll | FileCheck %s --implicit-check-not=define \
// RUN:   --implicit-check-not=.pad --implicit-check-not='@limits =' --implicit-check-not=%r.low
// RUN: rm-struct-check %s --flattened=%t.ll

struct range { char low; long high; } limits = {2, 9};

// CHECK: @unused = {{.*}}global i32 5
int unused = 5;

// CHECK: define {{.*}} @never_called(ptr %target.low, ptr %target.high, i8 %by.low, i64 %by.high)
void never_called(struct range *target, struct range by) { *target = by; }

// CHECK: define {{.*}} @high_of(ptr %r.high)
long high_of(struct range *r) { return r->high; }

// CHECK: define {{.*}} @main(
// CHECK:   call i64 @high_of(ptr @limits.high)
int main(void) { return high_of(&limits) + limits.low; }
