// The result of a kernel loses only the padding of a struct that it is known to be. Without debug
// info, a number looks much like a struct in a register, and all its bits count.
// RUN: clang -O0 -S -emit-llvm %s -o %t.unnamed.ll
// RUN: clang -O0 -S -emit-llvm -fno-discard-value-names %s -o %t.named.ll
// RUN: clang -O2 -S -emit-llvm %s -o %t.optimised.ll
// RUN: for form in unnamed named optimised; do for top in copied cast; do \
// RUN:   rm-struct-check %t.$form.ll --top=$top --link=before || exit; done; done
// RUN: rm-struct %t.unnamed.ll --top=made -S -o - | FileCheck %s
// RUN: rm-struct %t.named.ll --top=made -S -o - | FileCheck %s
// CHECK: define {{.*}} @made.flat(i32 noundef %{{[a-z0-9]+}}, ptr %result.0, ptr %result.1)
int printf(const char *, ...);
typedef unsigned long u64;
typedef u64 __attribute__((may_alias, aligned(4))) word;
struct padded { char tag; int value; };
static int seen;

struct padded made(int value) { return (struct padded){1, value}; }

u64 copied(u64 bits) {
  struct padded view;
  u64 result;
  __builtin_memcpy(&view, &bits, sizeof view);
  seen += view.value;
  __builtin_memcpy(&result, &view, sizeof view);
  return result;
}

u64 cast(u64 bits) {
  struct padded view;
  __builtin_memcpy(&view, &bits, sizeof view);
  seen += view.value;
  return *(word *)&view;
}

int main(int argc, char **argv) {
  printf("%lx %lx\n", copied(-argc), cast(-argc));
  return seen;
}
