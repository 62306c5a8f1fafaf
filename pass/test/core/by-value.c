// Each way of passing a struct by value gives one scalar per field.

// RUN: for level in -O0 -O2; do \
// RUN:   rm-struct --strict $level %s -o %t.ll && \
// RUN:   FileCheck %s --check-prefixes=CHECK,LP64,HOST < %t.ll && \
// RUN:   rm-struct-check $level %s --flattened=%t.ll || exit; \
// RUN: done

// Other targets coerce to [2 x i64], [2 x i32] or [2 x float]. Where i386 and riscv32 pass the
// fields apart or by address, there is no coercion to undo.
// DEFINE: %{flatten-for} = rm-struct --strict %s -S -o - --cflags=--target
// RUN: %{flatten-for}=aarch64-linux-gnu | FileCheck %s --check-prefixes=CHECK,LP64
// RUN: %{flatten-for}=powerpc64-linux-gnu | FileCheck %s --check-prefixes=CHECK,LP64
// RUN: %{flatten-for}=riscv32-linux-gnu | FileCheck %s
// RUN: %{flatten-for}=i386-linux-gnu | FileCheck %s

// RUN: rm-struct --cflags=--target=powerpc64-linux-gnu %s -o %t.bc
// RUN: clang --target=powerpc64-linux-gnu %t.bc -o %t.flat
// RUN: timeout 60 qemu-ppc64 -L /usr/powerpc64-linux-gnu %t.flat | FileCheck %s --check-prefix=OUT
// OUT: 5 19 74 10 13 14 3

int printf(const char *, ...);
#define APART __attribute__((noinline))

struct three { signed char a, b, c; } threes[2] = {{0}, {1, 2, 3}};
struct eight { int a; short b, c; } eights[2] = {{0}, {4, 5, 1}};
struct nine { int a, b; signed char c; } __attribute__((packed)) nines[2] = {{0}, {8, 9, 2}};
struct twelve { int a, b, c; } twelves[2] = {{0}, {2, 3, 4}};
struct floats { float a, b; } floats[2] = {{0}, {15, 2}};
struct large { int row[8]; int tag; } larges[2] = {{{0}}, {{1, 2, 3}, 12}};

// CHECK: define {{.*}} @three(i8 %v.a, i8 %v.b, i8 %v.c)
APART int three(struct three v) { return v.a * v.b + v.c; }
// CHECK: define {{.*}} @eight(i32 %v.a, i16 %v.b, i16 %v.c)
APART int eight(struct eight v) { return v.a * v.b - v.c; }
// LP64: define {{.*}} @nine(i32 %v.a, i32 %v.b, i8 %v.c)
APART int nine(struct nine v) { return v.a * v.b + v.c; }
// LP64: define {{.*}} @twelve(i32 %v.a, i32 %v.b, i32 %v.c)
APART int twelve(struct twelve v) { return v.a * v.b + v.c; }
// LP64: define {{.*}} @difference(float %v.a, float %v.b)
APART int difference(struct floats v) { return v.a - v.b; }

// An array goes by pointer, and the callee's changes stay in its own copy.
// HOST: define {{.*}} @large(ptr %v.row, i32 %v.tag, i32 {{.*}}%at)
APART int large(struct large v, int at) {
  v.row[at + 1] = 0;
  return v.row[at] + v.row[2 * at] + v.tag;
}

int main(int argc, char **argv) {
  printf("%d %d %d %d %d ", three(threes[argc]), eight(eights[argc]), nine(nines[argc]),
         twelve(twelves[argc]), difference(floats[argc]));
  printf("%d ", large(larges[argc], argc));
  printf("%d\n", larges[argc].row[2]);
}
