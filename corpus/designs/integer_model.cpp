// The model behind ap_int divides magnitudes, multiplies on the heap and reads literals with sscanf.
// The hardware has one operator for each, and a constant. This stand-in has its names and layout.
// Flags: --top=kernel --hardware --strict
// Has: = sdiv i1[0-4]
// Has: = udiv i16
// Lacks: [us]div i(32|64)|call
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#line 1 "ap_model.h"
template <int W, bool S, bool IsNarrow = (W <= 64)> struct ap_private;
template <int W, bool S> struct ap_private<W, S, true> {
  int16_t VAL;
  ap_private(uint64_t bits = 0) : VAL(int16_t(int64_t(bits << (64 - W)) >> (64 - W))) {}
  ap_private sdiv(const ap_private &by) const {
    const uint64_t size = uint64_t(std::labs(VAL)) / uint64_t(std::labs(by.VAL));
    return (VAL < 0) == (by.VAL < 0) ? size : -size;
  }
  void fromString(const char *text, int radix) {
    unsigned long bits = 0;
    std::sscanf(text, radix == 16 ? "%lx" : "%lu", &bits);
    *this = bits;
  }
};
template <int W, bool S> struct alignas(32) ap_private<W, S, false> {
  static constexpr int N = (W + 63) / 64;
  uint64_t pVal[N];
  template <int W2, bool S2> ap_private &operator*=(const ap_private<W2, S2> &by) {
    int used = N;
    while (used > 0 && pVal[used - 1] == 0) used--;
    auto *sum = static_cast<uint64_t *>(std::calloc(used + N, sizeof(uint64_t)));
    for (int i = 0; i < used; i++) {
      unsigned __int128 carry = 0;
      for (int k = 0; k < N; k++, carry >>= 64)
        sum[i + k] = uint64_t(carry += sum[i + k] + (unsigned __int128)pVal[i] * by.pVal[k]);
    }
    std::memcpy(pVal, sum, sizeof pVal);
    std::free(sum);
    return *this;
  }
  ap_private udiv(const ap_private &by) const {
    ap_private times = {};
    for (uint64_t left = pVal[0]; left >= by.pVal[0]; left -= by.pVal[0]) times.pVal[0]++;
    return times;
  }
};
template <int W> struct ap_int {
  ap_private<W, true> V;
  ap_int(const ap_private<W, true> &value) : V(value) {}
  ap_int(const char *text, signed char radix) { V.fromString(text, radix); }
};
#line 64 "integer_model.cpp"

long kernel(short sample, short divisor, const uint64_t key[3]) {
  const ap_int<12> bias("f9c", 16);
  const ap_private<12, true> quotient = ap_private<12, true>(sample).sdiv(divisor);
  ap_private<192, false> square = {{key[0], key[1], key[2]}};
  const ap_private<192, false> factor = square;
  square *= factor;
  const ap_private<70, false> part = ap_private<70, false>{{key[2] & 0xffff}}.udiv({{key[1] % 8}});
  return long(part.pVal[0]) + long(square.pVal[2] >> 8) + quotient.VAL + bias.V.VAL;
}

int main() {
  const uint64_t key[3] = {0xfedcba9876543211, 0x8000000000000003, 0x1234};
  const short samples[] = {-2048, -100, 0, 2047}, divisors[] = {-2048, -1, 7};
  for (const short sample : samples)
    for (const short divisor : divisors) std::printf("%ld\n", kernel(sample, divisor, key));
}
