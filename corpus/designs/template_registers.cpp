// Each instance of a function template has its own static locals, which are state of the kernel.
// Flags: --top=kernel --hardware --strict
// Lists: function kernel.flat(in i16 in.re, in i16 in.im, out i32 result)
// Has: @line\.re[.0-9]* = internal global \[3 x i16\]
// Has: @line\.re[.0-9]* = internal global \[5 x i16\]
#include <cstdio>
struct Sample { short re, im; };

template <int Length> Sample delay(Sample in) {
  static Sample line[Length];
  static unsigned char at;
  const Sample out = line[at];
  line[at] = in;
  at = at + 1 == Length ? 0 : at + 1;
  return out;
}

int kernel(Sample in) {
  const Sample early = delay<3>(in), late = delay<5>(early);
  return early.re * late.im - early.im * late.re;
}

int main() {
  for (short i = 0; i < 20; i++) std::printf("%d\n", kernel({short(i * 7), short(40 - i * i)}));
}
