// Each file of a design describes a stream's class anew, and it is one class all the same.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for part in STAGE TOP BENCH; do printf '#define %%s\n#include "%s"\n' $part > $part.cpp; done

// RUN: rm-struct STAGE.cpp TOP.cpp --top=top --hardware --strict --kernel-only --list -o top.ll \
// RUN:   | grep -F 'top.flat(in fifo i32 job.samples, in i32 *job.gain, out fifo i32 out)'
// RUN: rm-struct-check STAGE.cpp TOP.cpp BENCH.cpp --top=top --hardware --strict
// RUN: rm-struct-check TOP.cpp STAGE.cpp BENCH.cpp --top=top --strict

// What a FIFO could not do is seen whichever file comes first.
// RUN: for files in "STAGE.cpp TOP.cpp" "TOP.cpp STAGE.cpp"; do \
// RUN:   exits 2 rm-struct $files --top=counting --hardware -o top.ll 2>&1 | grep 'may do something else' && \
// RUN:   exits 2 rm-struct $files --top=primed --hardware --kernel-only -o top.ll 2>&1 | grep 'may start with elements' || exit; \
// RUN: done
namespace hls {
template <class T> class stream {
  T slots[8] = {};
  int head = 0, tail = 0;

public:
  stream() {}
  stream(int count, int value) { while (count--) write(T{value}); }
  bool empty() { return head == tail; }
  void read(T &v) { v = slots[head++ & 7]; }
  void write(const T &v) { slots[tail++ & 7] = v; }
};
}
struct Job { hls::stream<int> samples; int gain; };
struct Counted {
  int copies;
  void operator=(const Counted &from) { copies = from.copies + 1; }
};
void stage(hls::stream<int> &in, hls::stream<int> &out, int gain);
void count(hls::stream<Counted> &out);
void top(Job &job, hls::stream<int> &out);

#ifdef STAGE
void stage(hls::stream<int> &in, hls::stream<int> &out, int gain) {
  int v;
  while (!in.empty()) in.read(v), out.write(v * gain);
}
void count(hls::stream<Counted> &out) { out.write({1}); }
#endif

#ifdef TOP
void top(Job &job, hls::stream<int> &out) {
  hls::stream<int> between;
  between.write(1);
  stage(job.samples, between, job.gain);
  stage(between, out, 2);
}
void counting(hls::stream<Counted> &out) { count(out); }
static hls::stream<int> filled(2, 7);
void primed(hls::stream<int> &out) { stage(filled, out, 1); }
#endif

#ifdef BENCH
int main() {
  Job job = {{}, 3};
  hls::stream<int> out;
  job.samples.write(5);
  top(job, out);
  int first, second;
  out.read(first), out.read(second);
  return first != 2 || second != 30;
}
#endif
