// The library calls are in a small part of this module, so their lowerings are chosen on that alone.
// The outcome is that of choosing them on the whole module, which `--pool` does.

// RUN: rm-struct %s -o %t.ll --list > %t.part
// RUN: FileCheck %s < %t.part
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: rm-struct %s -o /dev/null --list --pool=8 | diff - %t.part
// RUN: rm-struct-check %s --flattened=%t.ll

// That part is collected once, and then the whole module.
// RUN: clang -c -emit-llvm -Xclang -disable-O0-optnone %s -o %t.bc
// RUN: opt -load-pass-plugin=%plugin -passes='rm-struct<whole-program>' -disable-output %t.bc \
// RUN:   -time-trace -time-trace-granularity=0 -time-trace-file=%t.json
// RUN: grep -o '"rm-struct:collect"' %t.json | count 2

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { int key, value; };

// CHECK-DAG: split 'sorted': i32 sorted.key[3], i32 sorted.value[3]
static struct pair sorted[3] = {{3, 1}, {1, 2}, {2, 3}};
// CHECK-DAG: split 'job': i8 job.name[8], i32 job.runs
static struct { char name[8]; int runs; } job = {"sort", 1};
// CHECK-DAG: packed 'left'
// CHECK-DAG: packed 'right'
static struct pair left = {1, 2}, right = {1, 3};

static int by_key(const void *a, const void *b) {
  return ((const struct pair *)a)->key - ((const struct pair *)b)->key;
}
static void sort(struct pair *all) { qsort(all, 3, sizeof *all, by_key); }

// This packs them in any case, two calls from the comparison, whose lowering stays.
static size_t length(const void *bytes) { return strlen(bytes); }
static int is_short(const struct pair *p) { return length(p) < 2; }

// CHECK-DAG: split 'other31'
#define OTHER(N)                                                                                   \
  static struct pair other##N = {N, 1};                                                            \
  int step##N(void) { return other##N.value += other##N.key; }
#define TEN(N) OTHER(N##0) OTHER(N##1) OTHER(N##2) OTHER(N##3) OTHER(N##4)                         \
  OTHER(N##5) OTHER(N##6) OTHER(N##7) OTHER(N##8) OTHER(N##9)
TEN(1) TEN(2) TEN(3)

// IR-LABEL: define {{.*}} @main(
// IR: call i32 @memcmp.gathered(ptr {{.*}}@left
int main(void) {
  sort(sorted);
  const int same = memcmp(&left, &right, sizeof left) == 0;
  printf("%s %d %d %d\n", job.name, job.runs++, sorted[0].value, step31());
  return same + is_short(&left) + is_short(&right);
}
