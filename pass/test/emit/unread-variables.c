// A counter that nothing reads, and a volatile that is only written, pass -Wall -Werror.
// RUN: rm-struct-check %s --top=kernel --emit=c
// RUN: rm-struct-check %s --top=kernel --emit=vitis -O2
int kernel(int step) {
  static unsigned calls = 7;
  static volatile int last;
  calls += step;
  last = step;
  return step - 1;
}

int main(int count, char **words) { return kernel(count); }
