// A stream of four-lane words moves one word a transfer, so each lane is a FIFO.
// Flags: --top=kernel --hardware --strict
// Lists: in fifo i16 in[4]
// Check: --prove
#include <cstdio>
namespace hls {
template <class T> class stream {
  T slots[8];
  int head = 0, tail = 0;
public:
  T read() { return slots[head++ & 7]; }
  void write(const T &v) { slots[tail++ & 7] = v; }
};
}
struct Lanes { short lane[4]; };
void kernel(hls::stream<Lanes> &in, hls::stream<Lanes> &out) {
  Lanes word = in.read();
  for (short &v : word.lane) v *= 2;
  out.write(word);
}
int main() { hls::stream<Lanes> a, b; a.write({{1, 2, 3, 4}}); kernel(a, b); printf("%d\n", b.read().lane[3]); }
