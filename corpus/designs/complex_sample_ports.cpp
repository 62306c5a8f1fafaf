// Ports and an inner stream carry std::complex<float>. Its parts have their own names, and its
// product needs no library.
// Flags: --top=kernel --hardware --strict
// Lists: in float in.real[4]
// Lacks: __mulsc3
#include <complex>
#include <cstdio>
#include <deque>
namespace hls {
template <class T> class stream {
  std::deque<T> items;
public:
  stream() {}
  T read() { T t = items.front(); items.pop_front(); return t; }
  void write(const T &t) { items.push_back(t); }
};
} // namespace hls
using Sample = std::complex<float>;
static const Sample quarter[4] = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};

void kernel(bool inverse, const Sample in[4], Sample out[4], Sample gain) {
  hls::stream<Sample> scaled;
  for (int i = 0; i < 4; i++) scaled.write(in[i] * gain);
  Sample x[4];
  for (Sample &s : x) s = scaled.read();
  for (int k = 0; k < 4; k++) {
    Sample sum = 0;
    for (int n = 0; n < 4; n++) sum += x[n] * (inverse ? std::conj(quarter[k * n % 4]) : quarter[k * n % 4]);
    out[k] = sum;
  }
}
int main() {
  Sample in[4] = {{1, 2}, {3, -1}, {0.5f, 4}, {-2, 0}}, out[4];
  for (bool inverse : {false, true}) {
    kernel(inverse, in, out, {2, 1});
    for (Sample s : out) printf("(%g,%g) ", s.real(), s.imag());
    puts("");
  }
}
