// Streams as ports, arrays, locals and statics, through a helper that stays, with each operation.
// RUN: rm-struct %s --top=kernel --hardware --strict --kernel-only --list -o %t.ll | FileCheck %s
// RUN: unfit %t.ll && FileCheck %s --check-prefix=IR --implicit-check-not=_ZN3hls < %t.ll
// RUN: rm-struct-check %s --top=kernel --hardware --strict
// RUN: rm-struct-check %s --top=kernel --hardware --aggregate=in --aggregate=between:byte --aggregate=out --link=before
// CHECK:      function kernel.flat(in fifo i12 in.data, in fifo i1 in.last, in fifo i16 in.lanes[20], in fifo float in.gain,
// CHECK-SAME:   out fifo i12 out.data[2], out fifo i1 out.last[2], out fifo i16 out.lanes[2][20], out fifo float out.gain[2],
// CHECK-SAME:   unused fifo i32 idle, out i32 result)
// IR-DAG: @between.data = external constant
// IR-DAG: call i1 @rm_struct.fifo.full(ptr @between.data)
// IR-DAG: call void @rm_struct.fifo.write.i32(ptr @counts, i32

// The remarks give the final outcome, in which a stream is split.
// RUN: clang -g -c -emit-llvm %s -o %t.bc
// RUN: opt -load-pass-plugin=%plugin -passes='rm-struct<top=kernel;hardware;port=out=2>' -pass-remarks=rm-struct \
// RUN:   -pass-remarks-missed=rm-struct -disable-output %t.bc 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not=packed
// REMARK: 'between' is split

// RUN: exits 2 rm-struct %s --top=peeking --hardware --list 2>&1 | grep "::peek()' is none of the operations of a FIFO"
#include <cstdio>

namespace hls {
template <class T> class stream {
  T slots[4];
  unsigned head = 0, tail = 0;
  const char *name;

public:
  stream(const char *name = "") : name(name) {}
  ~stream() { if (*name) std::printf("%s has %u left\n", name, tail - head); }
  bool empty() const { return head == tail; }
  bool full() const { return tail - head == 4; }
  unsigned size() const { return tail - head; }
  T peek() { return slots[head % 4]; }
  T read() { return slots[head++ % 4]; }
  void operator>>(T &v) { v = read(); }
  bool read_nb(T &v) { return head != tail && (v = slots[head++ % 4], true); }
  void write(T v) { slots[tail++ % 4] = v; }
  stream &operator<<(const T &v) { return write(v), *this; }
  bool write_nb(const T &v) { return !full() && (write(v), true); }
};
} // namespace hls

struct Beat { int data : 12; bool last; short lanes[20]; float gain; };

__attribute__((noinline)) static int stage(hls::stream<Beat> &from, hls::stream<Beat> &to) {
  int lost = 0;
  for (Beat b; from.read_nb(b);) {
    b.data += b.lanes[19];
    lost += !to.write_nb(b) + !to.write_nb(b);
  }
  return lost;
}

int kernel(hls::stream<Beat> &in, hls::stream<Beat> out[2], hls::stream<int> &idle) {
  static hls::stream<int> counts;
  hls::stream<Beat> between("between");
  counts << stage(in, between) << 7;
  for (int i = 0; between.size() > 1; i++) {
    Beat b;
    between >> b;
    b.gain *= 2;
    out[i & 1].write(b);
  }
  return counts.read();
}

int peeking(hls::stream<int> &in) { return in.peek(); }

int main() {
  for (int turn = 0; turn < 2; turn++) {
    hls::stream<Beat> in, out[2];
    hls::stream<int> idle;
    for (int i = 0; i < 3; i++) {
      Beat b = {-100 * i, i == 2, {short(i)}, i + 0.5f};
      b.lanes[19] = turn + 9;
      in.write(b);
    }
    std::printf("%d\n", kernel(in, out, idle));
    for (auto &lane : out)
      while (!lane.empty()) {
        const Beat b = lane.read();
        std::printf("%d %d %d %d %g\n", b.data, b.last, b.lanes[0], b.lanes[19], b.gain);
      }
  }
}
