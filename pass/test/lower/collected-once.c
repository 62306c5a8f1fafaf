// A call on a local is lowered without an analysis, and one on numbers needs no lowering. So the
// first round of the plan is the only collection.

// RUN: clang -c -emit-llvm -Xclang -disable-O0-optnone %s -o %t.bc
// RUN: opt -load-pass-plugin=%plugin -passes='rm-struct<whole-program;strict>' -disable-output \
// RUN:   %t.bc -time-trace -time-trace-granularity=0 -time-trace-file=%t.json
// RUN: grep -o '"rm-struct:collect"' %t.json | count 1
// RUN: rm-struct-check %s

#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

int main(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  nanosleep(&(struct timespec){0, 1}, NULL);
  int numbers[] = {now.tv_sec > 0, 0, now.tv_usec >= 0};
  qsort(numbers, 3, sizeof *numbers, ascending);
  return numbers[0];
}
