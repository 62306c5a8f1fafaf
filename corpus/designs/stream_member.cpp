// A stream that is a member of a port, or of a static block that links two stages, becomes a FIFO.
// Flags: --top=kernel --hardware --strict
// Lists: in fifo i32 job.samples
// Lists: fifo i32 block.link
// Check: --prove
#include <cstdio>
namespace hls {
template <class T> class stream {
  T slots[64] = {};
  int head = 0, tail = 0;
public:
  T read() { return slots[head++ & 63]; }
  void write(const T &v) { slots[tail++ & 63] = v; }
  bool empty() { return head == tail; }
};
}
struct Job { hls::stream<int> samples; int gain[4]; };
class TwoStages {
  hls::stream<int> link;
  int total = 0;
public:
  void first(int v) { link.write(v * 2); }
  int second() { return total += link.read(); }
};
int kernel(Job &job) {
  static TwoStages block;
  int last = 0;
  for (int i = 0; i < 4; i++) {
    block.first(job.samples.read() ^ job.gain[i]);
    last = block.second();
  }
  return last;
}
int main() {
  Job job;
  for (int i = 0; i < 4; i++) job.samples.write(i + 1), job.gain[i] = 5 - i;
  printf("%d\n", kernel(job));
}
