// hls::stream<T, DEPTH> inherits its members from the form without a depth, and its FIFO has that
// depth.
// Flags: --top=kernel --hardware --strict
// Lists: fifo i32 between (depth 16)
// Check: --prove
#include <cstdio>
namespace hls {
template <class T, int Depth = 0> class stream;
template <class T> class stream<T, 0> {
  T slots[64];
  int head = 0, tail = 0;
public:
  T read() { return slots[head++ & 63]; }
  void write(const T &v) { slots[tail++ & 63] = v; }
  bool empty() { return head == tail; }
};
template <class T, int Depth> class stream : public stream<T, 0> {};
}
void kernel(hls::stream<int> &in, hls::stream<int> &out) {
  hls::stream<int, 16> between;
  for (int i = 0; i < 8; i++) between.write(in.read() * 3);
  for (int i = 0; i < 8; i++) out.write(between.read() + 1);
}
int main() {
  hls::stream<int> a, b;
  for (int i = 0; i < 8; i++) a.write(i);
  kernel(a, b);
  while (!b.empty()) printf("%d\n", b.read());
}
