// At -O1 a loop over rows is the same code as one over every fourth pair. The pass cannot know
// which the extent counts, so it says what it took.
// RUN: clang -O1 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=walk --port=rows=10 --strict --report=%t.json -o %t 2>&1 | FileCheck %s
// RUN: opt -load-pass-plugin=%plugin -passes='rm-struct<top=walk;port=rows=10>' %t.ll -o %t 2>&1 | FileCheck %s
// CHECK: warning: {{.*}}the extent of port 'rows' is taken as 10 times 8 bytes
// RUN: FileCheck %s --check-prefix=REPORT < %t.json
// REPORT:      "guessed_ports": [
// REPORT-NEXT:   {
// REPORT-NEXT:     "element_bytes": 8,
// REPORT-NEXT:     "name": "rows"

// Both ways out that the warning names give the right result.
// RUN: rm-struct-check %t.ll --top=walk --port=rows=40 | FileCheck %s --check-prefix=MATCH
// RUN: clang -O1 -g -S -emit-llvm %s -o %t.debug.ll
// RUN: rm-struct-check %t.debug.ll --top=walk --port=rows=10 | FileCheck %s --check-prefix=MATCH
// MATCH: match: same

// Debug info and unoptimised code both name the type.
// RUN: rm-struct %t.debug.ll --top=walk --port=rows=10 -o %t 2>&1 | FileCheck %s --check-prefix=QUIET
// RUN: clang -O0 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.plain.ll
// RUN: rm-struct %t.plain.ll --top=forward --port=rows=10 -o %t 2>&1 | FileCheck %s --check-prefix=QUIET
// QUIET-NOT: warning
// QUIET: 5 ports

// An unoptimised kernel may leave the walk to an optimised helper.
// RUN: clang -O0 -g0 -fno-discard-value-names -DONLY_FORWARD -S -emit-llvm %s -o %t.forward.ll
// RUN: clang -O1 -g0 -DONLY_WALK -S -emit-llvm %s -o %t.walk.ll
// RUN: rm-struct %t.forward.ll %t.walk.ll --top=forward --port=rows=10 -o %t 2>&1 | FileCheck %s
int printf(const char *, ...);

struct Pair {
  int first;
  short second;
};

int walk(struct Pair (*rows)[4], int count, int column);

#ifndef ONLY_FORWARD
__attribute__((noinline)) int walk(struct Pair (*rows)[4], int count, int column) {
  int sum = 0;
  for (; count > 0; count--, rows++) {
    sum += (*rows)[column].first;
    (*rows)[column].second = sum;
  }
  return sum;
}
#endif

#ifndef ONLY_WALK
int forward(struct Pair (*rows)[4], int count, int column) { return walk(rows, count, column); }

int main(int argc, char **argv) {
  static struct Pair rows[10][4];
  for (int i = 0; i < 40; i++)
    rows[i / 4][i % 4].first = i;
  printf("%d\n", forward(rows, 9 + argc, argc));
  printf("%d\n", rows[9][1].second);
}
#endif
