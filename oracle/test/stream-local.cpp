// The report need not list a local of a stream's own `read`, though the kernel shares its constructor.
// RUN: rm-struct-check %s --top=kernel --hardware | grep '^match'

#include <cstdio>
#include <cstring>
namespace hls {
template <class T> class stream {
  char slots[16][sizeof(T)];
  int head = 0, tail = 0;
public:
  T read() { T element; memcpy(&element, slots[head++ & 15], sizeof(T)); return element; }
  void write(const T &v) { memcpy(slots[tail++ & 15], &v, sizeof(T)); }
};
}
struct Point { short re, im; Point() : re(0), im(0) {} };
struct Beat { Point data; unsigned char keep, last; };
void kernel(hls::stream<Beat> &in, hls::stream<Beat> &out) {
  Beat beat;
  do {
    beat = in.read();
    beat.data.re += 5;
    out.write(beat);
  } while (!beat.last);
}
int main() {
  hls::stream<Beat> a, b;
  Beat beat;
  beat.keep = 3, beat.last = 1;
  a.write(beat);
  kernel(a, b);
  printf("%d\n", b.read().data.re);
}
