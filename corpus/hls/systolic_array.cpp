// A systolic matrix multiplier: a grid of processing elements with bases, over complex numbers.
#include <array>
#include <cstdio>
#include <utility>

template <class T> struct Complex {
  T re{}, im{};

  Complex operator*(const Complex &o) const {
    return {re * o.re - im * o.im, re * o.im + im * o.re};
  }
  Complex &operator+=(const Complex &o) {
    re += o.re;
    im += o.im;
    return *this;
  }
};

template <class T> struct Token {
  T value{};
  bool valid = false;
};

// What is written in one cycle can be read in the next.
template <class T> class Register {
  T now{}, next{};

public:
  const T &read() const { return now; }
  void write(const T &value) { next = value; }
  void clock() { now = std::exchange(next, T{}); }
};

class ActivityCounter {
  short busy = 0, idle = 0;

protected:
  void count(bool worked) { ++(worked ? busy : idle); }

public:
  std::pair<int, int> activity() const { return {busy, idle}; }
};

template <class T> struct Links {
  Register<Token<T>> east, south;
};

template <class T> struct Element : ActivityCounter, Links<T> {
  T sum{};

  void compute(const Token<T> &fromWest, const Token<T> &fromNorth) {
    count(fromWest.valid && fromNorth.valid);
    if (fromWest.valid && fromNorth.valid)
      sum += fromWest.value * fromNorth.value;
    this->east.write(fromWest);
    this->south.write(fromNorth);
  }
};

template <class T, int N> using Matrix = std::array<std::array<T, N>, N>;

template <class T, int N> class SystolicArray : public ActivityCounter {
  Element<T> grid[N][N];

public:
  Matrix<T, N> multiply(const Matrix<T, N> &a, const Matrix<T, N> &b) {
    for (int cycle = 0; cycle < 3 * N - 2; cycle++) {
      auto feed = [&](int lane, bool fromA) -> Token<T> {
        int k = cycle - lane;
        if (k < 0 || k >= N)
          return {};
        return {fromA ? a[lane][k] : b[k][lane], true};
      };
      count(cycle < 2 * N - 1);
      for (int r = 0; r < N; r++)
        for (int c = 0; c < N; c++)
          grid[r][c].compute(c ? grid[r][c - 1].east.read() : feed(r, true),
                             r ? grid[r - 1][c].south.read() : feed(c, false));
      for (auto &row : grid) {
        for (Links<T> &links : row) {
          links.east.clock();
          links.south.clock();
        }
      }
    }
    Matrix<T, N> product;
    for (int r = 0; r < N; r++)
      for (int c = 0; c < N; c++)
        product[r][c] = std::exchange(grid[r][c].sum, T{});
    return product;
  }

  const ActivityCounter &corner() const { return grid[N - 1][N - 1]; }
};

int main() {
  // Small whole numbers, so that every float result is exact.
  Matrix<Complex<float>, 3> a, b;
  for (int r = 0; r < 3; r++) {
    for (int c = 0; c < 3; c++) {
      a[r][c] = {static_cast<float>(r + 2 * c), static_cast<float>(r - c)};
      b[r][c] = {static_cast<float>(3 - r * c), static_cast<float>(r + 1)};
    }
  }

  SystolicArray<Complex<float>, 3> array;
  for (const auto &row : array.multiply(array.multiply(a, b), a)) {
    for (auto [re, im] : row)
      std::printf(" %d%+di", static_cast<int>(re), static_cast<int>(im));
    std::printf("\n");
  }
  auto [feeding, draining] = array.activity();
  std::printf("%d feeding, %d draining, corner busy %d\n", feeding, draining,
              array.corner().activity().first);
}
