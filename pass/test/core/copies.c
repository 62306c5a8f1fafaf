// memcpy, memmove and memset work field by field. An array is never unrolled per element.

// RUN: rm-struct --strict %s -o %t.ll
// RUN: opt -S -strip-debug %t.ll | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.ll
// RUN: rm-struct-check -O2 %s

#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct fine { short a, b; int c; } from[500], to[500];
struct coarse { int low, high; } other[500];
struct padded { char tag; int value; } padded;

// CHECK-LABEL: define {{.*}} @alike(
// CHECK-NEXT:  entry:
// CHECK-NEXT:    @llvm.memcpy{{.*}} @to.a, {{.*}} @from.a, i64 1000,
// CHECK-NEXT:    @llvm.memcpy{{.*}} @to.b, {{.*}} @from.b, i64 1000,
// CHECK-NEXT:    @llvm.memcpy{{.*}} @to.c, {{.*}} @from.c, i64 2000,
// CHECK-NEXT:    ret void
void alike(void) { memcpy(to, from, sizeof to); }

// CHECK-LABEL:   define {{.*}} @shift(
// CHECK-COUNT-3:   call void @llvm.memmove{{.*}}, i64 %
// CHECK-NOT:       call
// CHECK:           ret void
void shift(unsigned count) { memmove(to + 1, to, count * sizeof *to); }

// CHECK-LABEL:   define {{.*}} @fill(
// CHECK-COUNT-3:   call void @llvm.memset{{.*}}, i8 1,
// CHECK-NOT:       call
// CHECK:           ret void
void fill(int at) { memset(&to[at], 1, 100 * sizeof *to); }

// One loop, whose body moves one element.
// CHECK-LABEL:   define {{.*}} @unlike(
// CHECK:           phi i64
// CHECK-COUNT-3:   {{store|call void @llvm.memcpy}}
// CHECK-NOT:       {{store|call}}
// CHECK:         {{^}}}
void unlike(void) { memcpy(other, to, sizeof other); }

// CHECK-LABEL: define {{.*}} @partial(
// CHECK-NOT:     {{@to.a|@to.c}}
// CHECK:         @to.b
// CHECK-NOT:     {{@to.a|@to.c}}
// CHECK:         ret void
void partial(void) { memcpy((char *)to + 2, &from[9].a, 2); }

// Padding that carries data gets a piece.
// CHECK-LABEL: define {{.*}} @through_padding(
// CHECK:         @padded.pad1
uint64_t through_padding(uint64_t in) {
  uint64_t out;
  memcpy(&padded, &in, 8);
  memcpy(&out, &padded, 8);
  return out;
}

int main(int argc, char **argv) {
  for (int i = 0; i < 500; i++)
    from[i] = (struct fine){i, -i, i * i};
  alike(), shift(400 + argc), fill(argc), partial(), unlike();
  for (int i = 0; i < 500; i++)
    printf("%x %x\n", other[i].low, other[i].high);
  printf("%llx\n", (unsigned long long)through_padding(0x0102030405060708));
}
