// Assertions, printing and what only they need are no hardware. Any other call without a body is an
// obstacle, unless it is of libm.
// DEFINE: %{alone} = rm-struct %s --hardware --strict --kernel-only -S -o %t.ll
// RUN: each-top %s --hardware
// RUN: %{alone} --top=talks --list --report=%t.json 2>&1 | FileCheck %s
// RUN: not grep -E '^(declare|@).*(assert|print|puts|abort|ostream|string|cout|exit)|call .*checksum|mul i[0-9]* .*, 31' %t.ll
// CHECK-DAG: 2 assertions and 3 print statements left out of the hardware
// CHECK-DAG: operator sin: 1 call
// RUN: FileCheck %s --check-prefix=JSON < %t.json
// JSON: "operators"
// JSON-NEXT: "sin": 1
// JSON: "assertions": 2
// JSON: "prints": 3
// RUN: rm-struct-check %s --top=talks --hardware --kernel-only
// RUN: rm-struct-check %s --top=counts_in_print --hardware --kernel-only
// RUN: rm-struct-check %s --top=reads_own_text --hardware --kernel-only
// RUN: rm-struct-check %s --top=counts_letters --hardware --kernel-only

// A loop that only printed goes too.
// RUN: %{alone} --top=dumps && not grep -E '^ *br ' %t.ll

// So does a test that only decides what is printed.
// RUN: rm-struct-check %s --top=greets --hardware --kernel-only

// A failure leaves the ports as they are, but a handler must not see one without its new values.
// RUN: rm-struct %s --top=gives_up --hardware --strict -o %t.bc && clang++ %t.bc -o %t
// RUN: not --crash %t fail 2>&1 | FileCheck %s --check-prefix=EXIT
// EXIT: rm-struct: 'gives_up' fails with a call of exit, {{.*}} [exit]
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
struct Pair { int x; short y; };

static int checksum(const Pair in[4]) {
  int sum = 0;
  for (int i = 0; i < 4; i++) sum = sum * 31 + in[i].y;
  return sum;
}

// TOP: talks => split
int talks(const Pair in[4], int by) {
  assert(by != 0);
  if (by > 1000) abort();
  char label[16];
  snprintf(label, sizeof label, "<%d>", checksum(in));
  puts(label);
  if (by < 0) printf("%d\n", by);
  std::cout << "x is " + std::to_string(in[1].x) << std::endl;
  return in[2].x / by + int(100 * sin(by));
}

// TOP: dumps => split
int dumps(const Pair in[4]) {
  for (int i = 0; i < 4; i++) printf("%d\n", in[i].x);
  return in[0].y;
}

static int next(int &count) { return ++count; }
// TOP: counts_in_print => split
int counts_in_print(int x) {
  static int calls;
  printf("%d %d\n", next(x), next(calls));
  assert(next(x) > 0);
  return x * calls;
}

// TOP: reads_own_text => call-without-body
int reads_own_text(int x) {
  char digits[16];
  sprintf(digits, "%d", x);
  return digits[0];
}

// TOP: counts_letters => call-without-body
int counts_letters(int x) {
  char digits[16];
  int letters = 0;
  sprintf(digits, "%d%n", x, &letters);
  return letters;
}

// TOP: draws => call-without-body
int draws(int x) { return x + rand() % 4; }

// TOP: greets => split
int greets(const char name[4], int x) {
  int lines = 0;
  if (strcmp(name, "Ada") == 0) puts("hello");
  if (x > 0) lines++, puts("more");
  return lines;
}

// TOP: gives_up => split
void gives_up(Pair &out, int x) {
  out.x = x;
  if (x > 1) exit(3);
}

int main(int argc, char **) {
  Pair last = {};
  gives_up(last, argc);
  printf("%d %d %d\n", last.x, greets("Ada", 1), greets("Bob", 0));
  const Pair in[4] = {{1, 2}, {3, 4}, {50, 6}, {7, 8}};
  int sum = 0;
  for (int x : {-3, 7, 120})
    sum += talks(in, x) + dumps(in) + counts_in_print(x + 5) + reads_own_text(x) + counts_letters(x) + draws(x);
  return sum & 127;
}
