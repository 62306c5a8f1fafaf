// The kernel alone cannot say which elements it has written, so the others lose their upper bits.
// RUN: rm-struct-check %s --top=kernel --hardware | FileCheck %s --check-prefix=MATCH
// RUN: not rm-struct-check %s --top=kernel --hardware --kernel-only | FileCheck %s
// RUN: rm-struct-check %s --top=kernel --hardware --kernel-only -DSEEN=1 \
// RUN:   | FileCheck %s --check-prefix=MATCH
// CHECK: inconclusive: the bench reads bits that a port lacks
// MATCH: match: same
#include <stdio.h>
#include <string.h>

#ifndef SEEN
#define SEEN 0
#endif

struct Flag { _Bool set; char tag; };

void kernel(struct Flag flags[2], int which) { flags[which].set = 1; }

int main(void) {
  struct Flag flags[2];
  memset(flags, 83, sizeof flags);
  kernel(flags, 1);
  printf("%d\n", *(unsigned char *)&flags[SEEN]);
}
