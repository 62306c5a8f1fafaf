// A FIFO gives padding no value, so a kernel that copies it on is neither proved nor called wrong.
// RUN: exits 3 rm-struct-check %s --top=kernel --prove | FileCheck %s
// CHECK: inconclusive: it may be that out{{.*}} (byte {{[1-3]}})
namespace hls {
template <class T> class stream {
  T slot[2];
  unsigned head = 0;

public:
  T read() { return slot[head++ % 2]; }
};
} // namespace hls

struct Item { char tag; int values[5]; };

void kernel(hls::stream<Item> &in, Item *out) {
  const Item next = in.read();
  __builtin_memcpy(out, &next, sizeof next);
}
