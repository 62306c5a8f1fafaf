// Whichever piece's allocation fails, the program sees one null, nothing leaks, and a failed
// realloc keeps the old elements.

// RUN: rm-struct --strict %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: rm-struct-check %s --flattened=%t.ll
// RUN: clang -w %t.ll %S/../Inputs/failing-allocator.c -o %t \
// RUN:   -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free
// RUN: for turn in $(seq 1 10); do FAIL_AT=$turn timeout 60 %t || exit; done \
// RUN:   | uniq -c | FileCheck %s --check-prefix=OUT --match-full-lines

// OUT:      3 no malloc; 0 blocks left
// OUT-NEXT: 3 no calloc; 0 blocks left
// OUT-NEXT: 3 no realloc; 7 2.5 9; 0 blocks left
// OUT-NEXT: 1 7 2.5 9; 0 blocks left

#include <stdio.h>
#include <stdlib.h>

struct sample { char channel; double level; int time; };

// CHECK-COUNT-3: call {{.*}}ptr @malloc(
// CHECK-COUNT-3: call {{.*}}ptr @calloc(
int main(int argc, char **argv) {
  struct sample *samples = malloc((argc + 1) * sizeof *samples);
  if (!samples) {
    printf("no malloc; ");
    return 0;
  }
  struct sample *zeros = calloc(argc + 1, sizeof *zeros);
  if (!zeros) {
    printf("no calloc; ");
    free(samples);
    return 0;
  }
  samples[argc] = (struct sample){7 + zeros[0].channel, 2.5 + zeros[0].level, 9 + zeros[argc].time};
  struct sample *more = realloc(samples, 1000 * sizeof *more);
  if (more)
    samples = more;
  else
    printf("no realloc; ");
  printf("%d %g %d; ", samples[argc].channel, samples[argc].level, samples[argc].time);
  free(samples);
  free(zeros);
}
