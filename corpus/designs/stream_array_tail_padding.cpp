// A local array of streams with a run-time index becomes FIFOs, though the class ends in padding.
// Flags: --top=kernel --hardware --strict
// Lists: fifo i16 lanes.a[2]
// Check: --prove
#include <cstdio>

namespace hls {
template <class T> struct stream {
  T held[8];
  int head, tail;
  bool invalid;
  stream() : head(0), tail(0) {}
  ~stream() {  }
  T read() { return held[head++]; }
  void write(const T &value) { held[tail++] = value; }
};
} // namespace hls
struct P { short a; int b; };
void kernel(hls::stream<P> &in, hls::stream<P> &out) {
  hls::stream<P> lanes[2];
  for (int i = 0; i < 2; i++) lanes[i].write(in.read());
  for (int i = 0; i < 2; i++) out.write(lanes[i].read());
}
int main() {
  hls::stream<P> in, out;
  in.write({1, 2});
  in.write({3, 4});
  kernel(in, out);
  std::printf("%d\n", out.read().b);
}
