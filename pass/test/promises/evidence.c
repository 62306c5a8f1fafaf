// Nothing is assumed of a subscript once an optimiser may have merged it with another address, even
// if no other use of it is left, or if the variables are in slots again.
//
// RUN: clang -g -w -c -emit-llvm -Xclang -disable-O0-optnone %s -o %t.bc
// RUN: for passes in sroa,gvn sroa,gvn,dce gvn gvn,dse,adce sroa,gvn,reg2mem mem2reg,newgvn; do \
// RUN:   opt -passes=$passes %t.bc -o %t.merged.bc && \
// RUN:   rm-struct %t.merged.bc --report=- | not grep '"assumes": true' && \
// RUN:   rm-struct-check %t.merged.bc > %t.log && not grep assumption %t.log || exit; \
// RUN: done

// Clang's own output shows that it is untouched, with or without `optnone`.
// RUN: rm-struct %t.bc --report=- | grep -c '"assumes": true' | grep -x 2

// The driver and the start of clang's pipeline know that even of a function without variables.
// RUN: rm-struct -DBARE %s -S -o - | not grep -e field.case -e unoptimised
// RUN: clang -DBARE -O2 -fno-discard-value-names -fpass-plugin=%plugin -S -emit-llvm %s -o /dev/null \
// RUN:   -mllvm -print-before=ipsccp 2> %t.early && grep @bare.0 %t.early && not grep field.case %t.early

// From source, the decay of an array in a global is known. In IR it could be the member's address.
// RUN: rm-struct --strict %S/../Inputs/global_decays.cpp -o %t.ll && not grep -e field.case -e ptrmask %t.ll
// RUN: rm-struct-check %S/../Inputs/global_decays.cpp
// RUN: clang -g -c -emit-llvm %S/../Inputs/global_decays.cpp -o %t.bc && rm-struct-check %t.bc
// RUN: rm-struct --strict %S/../Inputs/filled_members.cpp -o %t.ll && not grep field.case %t.ll
// RUN: rm-struct-check %S/../Inputs/filled_members.cpp

#ifdef BARE
static struct { int a[4], b[4], at; } bare;
void set(void) { bare.a[bare.at++] = 1; }
int get(void) { return bare.a[bare.at] + bare.b[bare.at]; }
#else
#include <stddef.h>
#include <stdio.h>
#include <string.h>
struct S { int id; unsigned char b[4]; int c; };
static struct S g = {1, {1, 2, 3, 4}, 0x08070605}; long at = 2;
__attribute__((noinline)) static unsigned peek(struct S *s, long k) {
  unsigned first = s->b[k], word;
  memcpy(&word, (char *)s + offsetof(struct S, b) + k, 4);
  return word;
}
__attribute__((noinline)) static unsigned bare(void) {
  long k = at; unsigned first = g.b[k], word = 0;
  if (first) memcpy(&word, (char *)&g + offsetof(struct S, b) + k, 4);
  return word;
}
int main(int argc, char **argv) {
  struct S s = {1, {1, 2, 3, 4}, 0x08070605}; at = argc + 1;
  printf("%x %x %x %x\n", peek(&s, argc + 1), s.c, bare(), g.c);
}
#endif
