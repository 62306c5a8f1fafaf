// The report says which variables rely on subscripts staying in their arrays, and --assume=none
// chooses the field at run time instead. An index that a loop bounds needs neither.
//
// RUN: rm-struct --strict %s -o %t.ll --report=- | tr -d ' \n' | FileCheck %s --check-prefix=ASSUMES
// RUN: not grep field.case %t.ll
// RUN: rm-struct --strict --assume=none %s -o %t.ll --report=- | not grep '"assumes": true'
// RUN: FileCheck %s --check-prefix=NONE < %t.ll
// RUN: rm-struct-check --assume=none %s -- steps past the end of a

// ASSUMES: {"assumes":false,"function":null,"location":{{[^}]*}}},"name":"bounded"
// ASSUMES: {"assumes":true,"function":null,"location":{{[^}]*}}},"name":"indexed"
// ASSUMES: {"assumes":true,"function":null,"location":{{[^}]*}}},"name":"walked"
// ASSUMES: {"assumes":false,"function":null,"location":{{[^}]*}}},"name":"copied"
#include <stdio.h>
#include <string.h>
struct S { int a[4], b[4]; } bounded = {1}, indexed = {{1, 2, 3, 4}, {5, 6, 7, 8}}, walked = {2};
struct T { char bytes[4]; int after; } copied = {"abc"};

// NONE-LABEL: define {{.*}} @total(
// NONE-NOT: field.case
// NONE: }
static int total(void) {
  int sum = 0;
  for (int i = 0; i < 4; i++) sum += bounded.a[i] + bounded.b[i];
  return sum;
}

// NONE-LABEL: define {{.*}} @pick(
// NONE: field.case
static int pick(int i) { return indexed.a[i]; }

static int walk(const int *p, int n) { return n ? *p + walk(p + 1, n - 1) : 0; }

int main(int argc, char **argv) {
  memcpy(&copied, "0123456789", argc);
  printf("%d %d %d %d\n", total(), pick(argc), walk(walked.b, argc % 4), copied.after);
}
