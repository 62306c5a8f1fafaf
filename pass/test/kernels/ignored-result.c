// Leaving out the printing must not leave a call without the parts of its result.
// RUN: rm-struct-check %s --top=kernel --hardware --kernel-only
#include <stdio.h>

struct Wide { long low; int high; };

static int calls;

static struct Wide next(void) { return (struct Wide){++calls, 2}; }

int kernel(void) {
  next();
  printf("%d\n", next().high);
  return calls;
}

int main(void) { return kernel() - 2; }
