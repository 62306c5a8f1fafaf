// Channels are declared where the source declares them, and pragmas name the pieces.
//
// RUN: for dialect in c vitis; do \
// RUN:   rm-struct-check %s --top=kernel --emit=$dialect --link=before | grep ^match || exit; \
// RUN: done
// RUN: rm-struct %s --top=kernel --emit=vitis -o - | FileCheck %s --implicit-check-not=while
#include <cstdio>

namespace hls {
template <class T> class stream {
  T slots[8];
  int head = 0, tail = 0;

public:
  T read() { return slots[head++ & 7]; }
  void write(const T &value) { slots[tail++ & 7] = value; }
};
} // namespace hls

struct Pair {
  short low, high;
};

// CHECK-LABEL: static void kernel_fill(
// CHECK-SAME:    short_row
// CHECK:         // Not kept for row: dependence variable=row
static void fill(Pair row[4], int from, hls::stream<int> lanes[2], int *total) {
  for (int i = 0; i < 4; i++) {
#pragma HLS dependence variable=row inter false
    row[i] = {short(from + i), short(from * i)};
  }
  // One value is left over, which the next round must not see.
  lanes[0].write(from);
  lanes[0].write(-1);
  lanes[1].write(-from);
  // CHECK: *total = from;
  *total = from;
}

static void drain(const Pair row[4], hls::stream<int> lanes[2], int total, int *out) {
  const int first = lanes[0].read();
  *out = row[1].low * first + row[3].high * lanes[1].read() + total;
}

// CHECK-LABEL: void kernel_flat(
// CHECK:         #pragma HLS interface port=in_low mode=m_axi depth=6
// CHECK:         EACH_ROW:
// CHECK-NEXT:    for (int n = 0; n < 3; n++) { // dataflow.cpp:{{.*}}, trip count 3
// CHECK-NEXT:      #pragma HLS dataflow
// CHECK-NEXT:      int16_t short_row_low[4];
// CHECK-NEXT:      int16_t short_row_high[4];
// CHECK-NEXT:      hls::stream<int> lanes[2];
// CHECK-NEXT:      #pragma HLS stream variable=lanes depth=2
// CHECK-NEXT:      int total;
// CHECK:         for (int i = 0; i < 3; i++) {
// CHECK-NEXT:      #pragma HLS dependence variable=in_low type=inter dependent=false
// CHECK-NEXT:      #pragma HLS dependence variable=in_high type=inter dependent=false
void kernel(Pair in[3][2], int out[3]) {
#pragma HLS interface m_axi port=in depth=3
EACH_ROW:
  for (int n = 0; n < 3; n++) {
#pragma HLS dataflow
    Pair short_row[4];
    hls::stream<int> lanes[2];
#pragma HLS stream variable=lanes depth=2
    int total;
    fill(short_row, in[n][1].low, lanes, &total);
    drain(short_row, lanes, total, &out[n]);
  }
  for (int i = 0; i < 3; i++) {
#pragma HLS dependence variable=in inter false
    in[i][0] = in[i][1];
  }
}

int main() {
  Pair in[3][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}, {{9, 10}, {-11, 12}}};
  int out[3];
  kernel(in, out);
  std::printf("%d %d %d %d\n", out[0], out[1], out[2], in[2][0].high);
}
