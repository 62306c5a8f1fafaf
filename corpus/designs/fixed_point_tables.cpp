// Tables that are written as doubles, or filled behind a flag, are constants. The class returns its
// wide numbers through memory, and asks for the rounding mode, as the vendors' classes do.
// Flags: --top=kernel --hardware --strict
// Has: constant \[3 x i16\] \[i16 64, i16 -320, i16 7\]
// Has: constant \[4 x i16\] \[i16 256, i16 94, i16 34, i16 12\]
// Has: constant \[4 x i16\] \[i16 256, i16 128, i16 85, i16 64\]
// Lacks: call |_ZGV
#include <cassert>
#include <cfenv>
#include <cmath>
#include <cstdio>
struct Words { long word[3]; };
static Words scaled(double value) { return {{long(value * 256), 0, 0}}; }
struct Fixed {
  short raw;
  Fixed() {}
  Fixed(double value) : raw(short(scaled(value).word[0])) { assert(std::fegetround() == FE_TONEAREST); }
};
static const Fixed taps[3] = {0.25, -1.25, 0.03};

template <int Size> int softened(unsigned at) {
  static bool filled = false;
  static Fixed decay[Size];
  static Fixed inverse[Size];
  if (!filled) {
    for (int i = 0; i < Size; i++) decay[i] = std::exp(-i), inverse[i] = 1.0 / (i + 1);
    filled = true;
  }
  return decay[at % Size].raw * inverse[at / 2 % Size].raw;
}

int kernel(unsigned at) { return softened<4>(at) + taps[at % 3].raw; }

int main() {
  for (unsigned at = 0; at < 12; at++) std::printf("%d\n", kernel(at));
}
