// At -O1 the pair may be a part of a larger element. The pass cannot know which the extent counts,
// so it says what it took.
// RUN: clang -O1 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=walk --port=pairs=10 --strict --report=%t.json -o %t 2>&1 | FileCheck %s
// RUN: opt -load-pass-plugin=%plugin -passes='rm-struct<top=walk;port=pairs=10>' %t.ll -o %t 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}the extent of port 'pairs' is taken as 10 times 8 bytes
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// REPORT:      "guessed_ports": [
// REPORT-NEXT:   {
// REPORT-NEXT:     "element_bytes": 8,
// REPORT-NEXT:     "name": "pairs"
// RUN: rm-struct-check %t.ll --top=walk --port=pairs=10 --strict

// The oracle repeats the warning if the extent turns out to be too small.
// RUN: exits 1 rm-struct-check %t.ll --top=walk --port=pairs=2 | FileCheck %s --check-prefix=NOTE
// NOTE: mismatch
// NOTE: note: the extent of port 'pairs' is taken as 2 times 8 bytes

// Debug info and unoptimised code both name the type.
// RUN: clang -O1 -g -S -emit-llvm %s -o %t.debug.ll
// RUN: rm-struct %t.debug.ll --top=walk --port=pairs=10 -o %t 2>&1 | FileCheck %s --check-prefix=QUIET
// RUN: clang -O0 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.plain.ll
// RUN: rm-struct %t.plain.ll --top=forward --port=pairs=10 -o %t 2>&1 | FileCheck %s --check-prefix=QUIET
// QUIET-NOT: warning
// QUIET: 4 ports

// An unoptimised kernel may leave the walk to an optimised helper.
// RUN: clang -O0 -g0 -fno-discard-value-names -DONLY_FORWARD -S -emit-llvm %s -o %t.forward.ll
// RUN: clang -O1 -g0 -DONLY_WALK -S -emit-llvm %s -o %t.walk.ll
// RUN: rm-struct %t.forward.ll %t.walk.ll --top=forward --port=pairs=10 -o %t 2>&1 | FileCheck %s
int printf(const char *, ...);

struct Pair {
  int first;
  short second;
};

int walk(struct Pair *pairs, int count);

#ifndef ONLY_FORWARD
__attribute__((noinline)) int walk(struct Pair *pairs, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    sum += pairs[i].first;
    pairs[i].second = sum;
  }
  return sum;
}
#endif

#ifndef ONLY_WALK
int forward(struct Pair *pairs, int count) { return walk(pairs, count); }

int main(int argc, char **argv) {
  static struct Pair pairs[10];
  for (int i = 0; i < 10; i++)
    pairs[i].first = i;
  printf("%d\n", forward(pairs, 9 + argc));
  printf("%d\n", pairs[9].second);
}
#endif
