// Variables that the source never reads, or only to update them, pass -Wall -Werror. The update of
// `flags` changes nothing, so no statement names that array at all, or reads its subscript.
// RUN: rm-struct-check %s --top=kernel --emit=c
// RUN: rm-struct-check %s --top=kernel --emit=vitis -O2
// RUN: rm-struct %s --top=kernel --emit=c -o - | FileCheck %s --implicit-check-not=unused
// CHECK-DAG: __attribute__((unused)) static unsigned calls = 7;
// CHECK-DAG: __attribute__((unused)) static volatile int last;
// CHECK-DAG: __attribute__((unused)) static unsigned flags[3] = {1, 2, 4};
// CHECK-DAG: __attribute__((unused)) int which =
// CHECK-DAG: {{^}}  static int total;
static unsigned limit = 9;

int kernel(int step) {
  static unsigned calls = 7, flags[3] = {1, 2, 4};
  static volatile int last;
  static int total;
  calls += step;
  last = step;
  const int which = step % 3u;
  flags[which] |= limit == 0;
  total += step;
  return total - 1;
}

int main(int count, char **words) { return kernel(count); }
