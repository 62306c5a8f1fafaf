// FIR filters whose taps are array members, behind accessors, with a struct for a result.
#include <array>
#include <cstdio>

constexpr int filterCount = 4, tapCount = 24, sampleCount = 64;

struct Sample {
  short left, right;
};

struct Energy {
  long long left, right;
};

class Filter {
  std::array<signed char, tapCount> taps;

public:
  signed char &operator[](int i) { return taps[i]; }
  signed char operator[](int i) const { return taps[i]; }
};

Energy kernel(const Filter bank[filterCount], const Sample in[sampleCount + tapCount],
              Sample out[filterCount][sampleCount]) {
  Energy total{};
  for (int f = 0; f < filterCount; f++)
    for (int n = 0; n < sampleCount; n++) {
      int left = 0, right = 0;
      for (int t = 0; t < tapCount; t++) {
        const Sample &sample = in[n + t];
        left += bank[f][t] * sample.left;
        right += bank[f][t] * sample.right;
      }
      out[f][n] = {static_cast<short>(left >> 4), static_cast<short>(right >> 4)};
      total.left += 1LL * left * left;
      total.right += 1LL * right * right;
    }
  return total;
}

int main() {
  Filter bank[filterCount];
  Sample in[sampleCount + tapCount], out[filterCount][sampleCount];
  for (int f = 0; f < filterCount; f++)
    for (int t = 0; t < tapCount; t++)
      bank[f][t] = static_cast<signed char>(t * (f + 1) % 11 - 5);
  for (int n = 0; n < sampleCount + tapCount; n++)
    in[n] = {static_cast<short>(n * 37 % 101), static_cast<short>(50 - n)};
  const Energy total = kernel(bank, in, out);
  std::printf("%lld %lld\n", total.left, total.right);
  for (const auto &row : out)
    std::printf("%d %d\n", row[3].left, row[sampleCount - 1].right);
}
