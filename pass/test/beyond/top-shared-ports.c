// A constant port shares an accessor with one that is written, and lives in read-only memory.
// A loop from one port to another leaves both in the caller's layout.
// RUN: rm-struct -DKERNEL %s --top=raise_level --strict -o %t.raise.ll
// RUN: clang -w %s %t.raise.ll -o %t.raise && timeout 60 %t.raise | FileCheck %s
// RUN: rm-struct -DKERNEL %s --top=total --port=begin=2 -o %t.total.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PACKED
// RUN: clang -w %s %t.total.ll -o %t.total && timeout 60 %t.total | FileCheck %s
// CHECK: 3 5 16
// PACKED: 'begin' in 'total' is packed
int printf(const char *, ...);
struct sample { int level; short gain; };
void raise_level(const struct sample *in, struct sample *out, int step);
int total(const struct sample *begin, const struct sample *end);
#ifdef KERNEL
static int *level_of(const struct sample *s) { return (int *)&s->level; }
void raise_level(const struct sample *in, struct sample *out, int step) { *level_of(out) = *level_of(in) + step; }
int total(const struct sample *begin, const struct sample *end) {
  int sum = 0;
  for (; begin != end; ++begin) sum += begin->level + begin->gain;
  return sum;
}
#else
static const struct sample input[2] = {{1, 2}, {6, 7}};
int main(void) {
  struct sample output = {0, 5};
  raise_level(input, &output, 2);
  printf("%d %d %d\n", output.level, output.gain, total(input, input + 2));
}
#endif
