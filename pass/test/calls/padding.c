// Padding that a block call or a store of bytes writes is the caller's to see. That of an assignment is not.
// RUN: each-top %s
// RUN: each-top %s --hardware
// RUN: each-top %s -O2
// RUN: for options in -O0 -O2 --hardware; do \
// RUN:   rm-struct %s --top=assigns $options --list | FileCheck %s || exit; \
// RUN: done
// CHECK: function assigns.flat(in i8 in.tag[4], in i32 in.value[4], out i8 out.tag[4], out i32 out.value[4])
// RUN: rm-struct %s --top=returns --list | FileCheck %s --check-prefix=VALUE
// VALUE: function returns.flat(in i8 p.tag, in i32 p.value, out i8 result.tag, out i32 result.value)
#include <stdio.h>
#include <string.h>
#define KERNEL __attribute__((noinline))
struct P { char tag; int value; };
struct Flags { unsigned low : 3, high : 2; };

// TOP: copies => split
KERNEL void copies(const struct P in[4], struct P out[4]) { memcpy(out, in, 4 * sizeof *in); }
// TOP: copies_one => split
KERNEL void copies_one(const struct P *in, struct P *out) { memcpy(out, in, sizeof *in); }
// TOP: clears => split
KERNEL void clears(struct P out[2]) { memset(out, 0, 2 * sizeof *out), out[1].value = 1; }
// TOP: pokes => split
KERNEL void pokes(struct P *out) { ((char *)out)[2] = 9, out->value = 1; }
// TOP: clears_bits => split
KERNEL void clears_bits(struct Flags *out) { memset(out, 0, sizeof *out), out->high = 1; }

KERNEL void assigns(const struct P in[4], struct P out[4]) { for (int i = 0; i < 4; i++) out[i] = in[3 - i]; }
// TOP: returns => split
KERNEL struct P returns(struct P p) { return p.value++, p; }

int main(void) {
  struct { struct P in[4], out[8]; struct Flags flags; } all;
  memset(&all, 2, sizeof all);
  memset(all.in, 1, sizeof all.in);
  copies(all.in, all.out);
  copies_one(all.in, all.out + 4);
  clears(all.out + 5);
  pokes(all.out + 7);
  clears_bits(&all.flags);
  printf("%d ", returns(all.in[0]).value);
  for (unsigned i = 0; i < sizeof all; i++) printf("%d", ((char *)&all)[i]);
}
