// What other modules can see keeps its layout and its signature, unless the run is whole-program.

// RUN: rm-struct %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: clang -w -DUSER %s %t.ll -o %t
// RUN: timeout 60 %t | FileCheck %s --check-prefix=OUT

// RUN: rm-struct -DUSER -DLIBRARY %s --library -S -o - | FileCheck %s
// RUN: rm-struct -DUSER -DLIBRARY %s --strict -S -o - | FileCheck %s --check-prefix=WHOLE

struct entry { short key; int value; };
struct triple { int a, b, c; };
struct block { long words[4]; char tag; };

extern struct entry shared;
struct triple combine(struct entry by_value, struct entry *by_pointer);
struct block bump(struct block block);

#if !defined(USER) || defined(LIBRARY)

// CHECK-DAG: @shared = dso_local global [2 x i32] [i32 1, i32 2]
// WHOLE-DAG: @shared.value = internal global i32 2
struct entry shared = {1, 2};
// CHECK-DAG: @hidden.key = internal global i16 3
static struct entry hidden = {3, 4};

// CHECK-DAG: define internal i32 @weigh(ptr %e.key, ptr %e.value)
static int weigh(struct entry *e) { return e->key++ * e->value; }

// CHECK-DAG: define dso_local { i64, i32 } @combine(i64 %{{[^,]+}}, ptr {{[^,]+}})
// WHOLE-DAG: define internal void @combine(i16 %by_value.key, i32 %by_value.value,
struct triple combine(struct entry by_value, struct entry *by_pointer) {
  return (struct triple){weigh(&hidden), by_value.key + by_value.value, by_pointer->value++};
}

// CHECK-DAG: define dso_local void @bump(ptr {{.*}}sret([5 x i64]){{.*}}, ptr {{.*}}byval([5 x i64])
struct block bump(struct block block) {
  block.words[3] += block.tag;
  return block;
}

#endif
#ifdef USER

#include <stdio.h>

// OUT: 12 11 2 3 9 4
// WHOLE-DAG: define dso_local i32 @main()
int main(void) {
  struct triple t = combine((struct entry){5, 6}, &shared);
  struct block before = {{1, 2, 3, 4}, 5}, after = bump(before);
  printf("%d %d %d %d %ld %ld\n", t.a, t.b, t.c, shared.value, after.words[3], before.words[3]);
}

#endif
