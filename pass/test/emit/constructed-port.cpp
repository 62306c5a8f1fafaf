// Source for Vitis takes each stream as constructed, so it cannot construct a port.
// RUN: exits 1 rm-struct %s --top=kernel --emit=vitis -o - 2>&1 | FileCheck %s
// CHECK: the construction of 'out'
#include <new>

namespace hls {
template <class T> class stream {
  T slot[4];
  unsigned tail;

public:
  stream() : tail(0) {}
  void write(const T &value) { slot[tail++ % 4] = value; }
};
} // namespace hls

void kernel(hls::stream<int> &out) {
  new (&out) hls::stream<int>;
  out.write(3);
}
