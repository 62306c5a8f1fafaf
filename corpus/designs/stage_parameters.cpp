// The parameters of a stage have the names of the source, without the members inside its numbers.
// Flags: --top=kernel --hardware --strict --width=Int
// Lists: function scale(in i16 line.gain, in i16 line.offset, in i16 x, out i16 result)
#include <cstdio>
template <int Width> struct Int {
  struct Storage { short bits; } value;
};

struct Line { Int<16> gain, offset; };

static short scale(Line line, Int<16> x) {
#pragma HLS inline off
  return short(line.gain.value.bits * x.value.bits + line.offset.value.bits);
}

int kernel(Int<16> first, Int<16> second) { return scale({first, second}, first) - scale({second, first}, first); }

int main() { std::printf("%d\n", kernel({{70}}, {{-9}})); }
