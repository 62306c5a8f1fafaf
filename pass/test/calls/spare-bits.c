// The bits between bit-fields are the caller's to see if anything but an assignment writes them.
// RUN: each-top %s --hardware
// RUN: each-top %s --hardware -O2
// RUN: rm-struct %s --top=assigns --hardware --list | FileCheck %s --implicit-check-not=.spare
// RUN: rm-struct %s --top=updates --hardware --list | FileCheck %s --implicit-check-not=.spare
// RUN: rm-struct %s --top=updates --hardware -O2 --list | FileCheck %s --implicit-check-not=.spare
// RUN: clang -g -O1 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=assigns --port=rows=4 --hardware --list | FileCheck %s --implicit-check-not=.spare
// CHECK: function {{.*}}i2 rows.flags.kind[4]
#include <stdio.h>
#include <string.h>

struct Flags { unsigned long kind : 2, size : 31; };
struct Row { struct Flags flags; long count; };
typedef unsigned long __attribute__((may_alias)) Word;
#define KERNEL __attribute__((noinline)) void

// The optimiser makes one store of this call.
// TOP: clears => split
KERNEL clears(struct Row *row) { memset(&row->flags, 0, sizeof row->flags); row->count = 1; }

// TOP: puns => split
KERNEL puns(struct Row *row, int k) { *(Word *)&row->flags = k * 0x123456789; }

// The bits that it stores are spare bits, but those of another element.
// TOP: moves => split
KERNEL moves(struct Row rows[4], int k) { *(Word *)&rows[k & 1].flags = *(Word *)&rows[2].flags; }

#define RESET(row, spare) (spare = (row)->flags, *(Word *)&(row)->flags = 0, (row)->count = spare.size)
// TOP: resets => split
KERNEL resets(struct Row *row) { struct Flags old; RESET(row, old); }

// TOP: updates => split
KERNEL updates(struct Row rows[4], int k) { rows[k & 3].flags.kind = k; rows[k >> 2 & 3].flags.size++; }

KERNEL assigns(struct Row rows[4], int k) { rows[k & 1].flags = rows[2].flags; }

static struct Row rows[4];
static void show(void) {
  for (int i = 0; i < 4; i++) {
    printf("%lx %ld\n", *(Word *)&rows[i].flags, rows[i].count);
    memset(&rows[i], 0xf1 + i, sizeof *rows);
  }
}

int main(int count, char **words) {
  show();
  clears(rows), show();
  puns(rows, 76 + count), show();
  moves(rows, count), show();
  resets(rows), show();
  updates(rows, 8 + count), show();
}
