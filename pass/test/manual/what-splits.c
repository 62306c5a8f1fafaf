// The rows of the manual's tables of outcomes, names and limits that no other test covers.

// RUN: rm-struct %s -o %t.bc --list 2> %t.err | cat - %t.err | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.bc

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pair { int a, b; };
struct link { int value; struct link *next; };

// CHECK-DAG: split 'local_to_thread': i32 local_to_thread.a, i32 local_to_thread.b
_Thread_local struct pair local_to_thread;
// CHECK-DAG: split 'tight': i8 tight.tag[2], i32 tight.value[2]
struct __attribute__((packed)) { char tag; int value; } tight[2];
// CHECK-DAG: split 'waves': float waves.real[2], float waves.imag[2]
float _Complex waves[2];
// CHECK-DAG: split 'anonymous': i32 anonymous.inner, i32 anonymous.other, i32 anonymous.outer
struct { struct { int inner, other; }; int outer; } anonymous;

static int declarations(int one) {
  local_to_thread.b = tight[one].value = waves[one] = anonymous.inner = one;
  local_to_thread.a = tight[one].tag = anonymous.other = anonymous.outer = 2;
  // CHECK-DAG: split 'sized' in 'declarations': i32 sized.a[], i32 sized.b[]
  struct pair sized[one + 1];
  sized[one].a = local_to_thread.b, sized[one].b = tight[1].value;
  return sized[1].a + sized[1].b + __real__ waves[1] + anonymous.inner + anonymous.other +
         anonymous.outer + local_to_thread.a + tight[1].tag;
}

// CHECK-DAG: split 'owners': i64 owners.id[2], i32 owners.member.a[2], i32 owners.member.b[2]
struct owner { long id; struct pair member; } owners[2] = {{1, {2, 3}}, {4, {5, 6}}};

static long owner_of(struct pair *member) {
  return ((struct owner *)((char *)member - offsetof(struct owner, member)))->id + member->a * member->b;
}

// CHECK-DAG: split 'untyped': i32 untyped.a[2], i32 untyped.b[2]
struct pair untyped[2] = {{1, 2}, {3, 4}};
static int product(void *data) { return ((struct pair *)data)->a * ((struct pair *)data)->b; }

// CHECK-DAG: split 'passed' in 'variadic': i32 passed.a, i32 passed.b
static int variadic(int count, ...) {
  va_list rest;
  va_start(rest, count);
  struct pair passed = va_arg(rest, struct pair);
  va_end(rest);
  return passed.a - passed.b;
}

static int length(struct link *list) { return list ? list->value + length(list->next) : 0; }

static int local_pool(int one) {
  // CHECK-DAG: split 'pool' in 'local_pool': i32 pool.value[2], i64 pool.next[2]
  struct link pool[2] = {{1}, {2}}, sentinel = {3};
  pool[0].next = &pool[one], pool[1].next = &sentinel;
  return length(pool);
}

static int recursion(struct link *caller, int depth) {
  // CHECK-DAG: warning: 'frame' in 'recursion' is packed: {{.*}} [unpooled-links]
  struct link frame = {depth, caller};
  if (depth > 0)
    return recursion(&frame, depth - 1);
  int sum = 0;
  for (struct link *at = &frame; at; at = at->next)
    sum += at->value;
  return sum;
}

// CHECK-DAG: split 'compared': i32 compared.a, i32 compared.b
// CHECK-DAG: split 'sorted': i32 sorted.a[2], i32 sorted.b[2]
// CHECK-DAG: warning: 'summed' is packed: {{.*}} [bytes-observed]
// CHECK-DAG: warning: 'assembled' is packed: {{.*}} [foreign-call]
// CHECK-DAG: warning: 'kept' is packed: {{.*}} [fixed-placement]
struct pair compared, sorted[2] = {{2, 3}, {1, 4}}, summed = {5, 6}, assembled;
__attribute__((used)) struct pair kept;

static int order(const void *left, const void *right) { return *(int *)left - *(int *)right; }

static int observers(int one) {
  compared.a = one;
  int sum = !memcmp(&compared, "\1\0\0\0\0\0\0", sizeof compared);
  qsort(sorted, 2, sizeof *sorted, order);
  for (size_t i = 0; i < sizeof summed; i++)
    sum += ((unsigned char *)&summed)[i];
  __asm__ volatile("" : : "r"(&assembled) : "memory");
  return sum + sorted[0].b + assembled.b + kept.b;
}

// A constant length, or a pointer that names no member, may leave an array member.
// CHECK-DAG: split 'rows': i32 rows.a[4], i32 rows.b[4]
struct { int a[4], b[4]; } rows = {{1, 2, 3, 4}, {5, 6, 7, 8}};

static int across_members(int one) {
  memset(rows.a, 0, 20);
  ((int *)&rows)[5 * one] = 9;
  return rows.b[0] + rows.b[1] + rows.b[2];
}

#define FOUR(T) struct { T a, b, c, d; }

// CHECK-DAG: split 'few_places':
// CHECK-DAG: warning: 'many_places' is packed: {{.*}} [bytes-observed]
FOUR(FOUR(FOUR(int))) few_places;
FOUR(FOUR(FOUR(FOUR(int)))) many_places;

// A pointer to 1,024 fields is stored as an index.
// CHECK-DAG: split 'holder': i64 holder.target, i32 holder.uses
typedef FOUR(FOUR(FOUR(FOUR(FOUR(char))))) Wide;
Wide wides[2];
struct { Wide *target; int uses; } holder;

static int limits(int one) {
  holder.target = &wides[one + holder.uses];
  *holder.target = wides[0];
  return ((int *)&few_places)[one] + ((int *)&many_places)[one] + holder.target->d.c.b.a.b;
}

int main(int argc, char **argv) {
  printf("%d %ld %d\n", declarations(argc), owner_of(&owners[argc].member), product(&untyped[argc]));
  printf("%d %d %d\n", variadic(1, untyped[argc]), local_pool(argc), recursion(NULL, argc + 2));
  printf("%d %d %d\n", observers(argc), across_members(argc), limits(argc));
}
