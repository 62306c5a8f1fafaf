// Templated FIR and biquad filters over a fixed-point class, chained at compile time.
#include <array>
#include <cstdint>
#include <cstdio>

template <int FractionBits> class Fixed {
  static constexpr int32_t one = 1 << FractionBits;
  int32_t raw = 0;

public:
  constexpr Fixed() = default;
  constexpr Fixed(double value) : raw(static_cast<int32_t>(value * one)) {}

  Fixed &operator+=(Fixed other) {
    raw += other.raw;
    return *this;
  }
  friend Fixed operator+(Fixed a, Fixed b) { return a += b; }
  friend Fixed operator-(Fixed a, Fixed b) {
    a.raw -= b.raw;
    return a;
  }
  friend Fixed operator*(Fixed a, Fixed b) {
    a.raw = static_cast<int32_t>(int64_t{a.raw} * b.raw / one);
    return a;
  }
  int thousandths() const { return static_cast<int>(int64_t{raw} * 1000 / one); }
};

template <class T, std::size_t Taps> class Fir {
  std::array<T, Taps> weights;
  std::array<T, Taps> delay{};

public:
  explicit Fir(const std::array<T, Taps> &weights) : weights(weights) {}

  T operator()(T in) {
    for (std::size_t i = Taps - 1; i > 0; i--)
      delay[i] = delay[i - 1];
    delay[0] = in;
    T sum{};
    for (std::size_t i = 0; i < Taps; i++)
      sum += weights[i] * delay[i];
    return sum;
  }
};

template <class T> struct Biquad {
  T b0, b1, b2, a1, a2;
  T state[2] = {};

  T operator()(T in) {
    T out = b0 * in + state[0];
    state[0] = b1 * in - a1 * out + state[1];
    state[1] = b2 * in - a2 * out;
    return out;
  }
};

template <class Filter, int Length> struct Cascade {
  Filter sections[Length];

  template <class T> T operator()(T value) {
    for (Filter &section : sections)
      value = section(value);
    return value;
  }
};

template <class First, class Second> struct Chain {
  First first;
  Second second;

  template <class T> T operator()(T in) { return second(first(in)); }
};

using Sample = Fixed<14>;

template <class T> struct Stereo {
  T left, right;
};

static Stereo<Sample> equalise(Stereo<Sample> in) {
  using Channel = Chain<Fir<Sample, 5>, Cascade<Biquad<Sample>, 2>>;
  static const Channel design{
      Fir<Sample, 5>({0.0625, 0.25, 0.375, 0.25, 0.0625}),
      {{{0.25, 0.5, 0.25, -0.375, 0.1875}, {0.75, -0.5, 0.125, 0.25, 0.5}}}};
  static Stereo<Channel> channels{design, design};
  return {channels.left(in.left), channels.right(in.right)};
}

int main() {
  Fir<int, 3> difference({1, -2, 1});
  for (int n = 0; n < 24; n++) {
    auto [left, right] = equalise({n == 0 ? 4.0 : 0.0, n % 8 < 4 ? 1.0 : -1.0});
    std::printf("%d %d %d\n", left.thousandths(), right.thousandths(),
                difference(right.thousandths()));
  }
}
