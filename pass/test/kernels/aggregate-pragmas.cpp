// The three ways to aggregate, asked for by pragmas and by the option, for each kind of variable.
// DEFINE: %{kernel} = %s --top=kernel --hardware --strict --stream=Fifo
// RUN: rm-struct %{kernel} --list 2>&1 | FileCheck %s
// RUN: rm-struct-check %{kernel}
// CHECK: warning: '#pragma HLS aggregate' is ignored: 'holder.count' is volatile
// CHECK: function kernel.flat(in i30 bits[4] {low[15:0] tag[20:16] on[21:21] high[29:22]},
// CHECK-SAME: in i40 bytes[4] {low[15:0] tag[20:16] on[24:24] high[39:32]},
// CHECK-SAME: out i96 padded[4] {tag[7:0] lanes.a[63:16] lanes.b[71:32] unused[95:80]},
// CHECK-SAME: in i32 *nested.count, in i24 nested.lanes[2] {a[15:0] b[23:16]},
// CHECK-SAME: in i24 old {a[15:0] b[23:16]}, in i16 *apart.a, in i8 *apart.b,
// CHECK-SAME: out fifo i32 out {a[15:0] b[23:16]})
// CHECK: split 'scratch': i24 scratch[8] {a[15:0] b[23:16]}

// The option overrules the pragma.
// RUN: rm-struct %{kernel} --aggregate=bits:none --list | FileCheck %s --check-prefix=OPTION
// RUN: rm-struct-check %{kernel} --aggregate=bits:none
// OPTION: in i48 bits[4] {low[15:0] tag[20:16] on[24:24] high[39:32]}
extern "C" int printf(const char *, ...);
struct Word { short low; unsigned char tag : 5; bool on; char high; };
struct Lane { short a; char b; };
struct Beat { char tag; Lane lanes[2]; char unused[2]; };
struct Nested { int count; Lane lanes[2]; };
struct Fifo {
  Lane items[8];
  int head = 0, tail = 0;
  Lane read() { return items[head++]; }
  void write(const Lane &lane) { items[tail++] = lane; }
};

void kernel(const Word bits[4], const Word bytes[4], Beat padded[4], const Nested &nested, Lane old,
            const Lane &apart, Fifo &out) {
#pragma HLS aggregate variable=bits
#pragma HLS AGGREGATE variable=bytes compact=BYTE
#pragma HLS aggregate compact=none variable=padded
#pragma HLS disaggregate variable=nested
#pragma HLS aggregate variable=nested.lanes
#pragma AP data_pack variable=old
#pragma HLS aggregate variable=apart
#pragma HLS disaggregate variable=apart
#pragma HLS aggregate variable=out compact=none
  static Lane scratch[8];
#pragma HLS aggregate variable=scratch
  static struct { const short *at; volatile int count; } holder;
#pragma HLS aggregate variable=holder
  static const short steps[2] = {3, 4};
  holder.at = steps + (holder.count & 1);
  for (int i = 0; i < 4; i++) {
    scratch[2 * i + bytes[i].on] = {short(bits[i].low + bytes[i].tag + apart.a), char(bits[i].high + old.b)};
    padded[i] = {char(bits[i].tag + bits[i].on + apart.b), {nested.lanes[i & 1], scratch[nested.count]}, {1, 2}};
    out.write({short(old.a + bytes[i].low + *holder.at), char(bytes[i].high + scratch[i].b)});
  }
}

int main() {
  Word words[4] = {{-5, 17, true, 9}, {6, 3, false, -2}, {700, 31, true, 1}, {}};
  Beat beats[4];
  Fifo out;
  kernel(words, words, beats, {1, {{-3, 4}, {5, -6}}}, {11, 12}, {13, 14}, out);
  for (const Beat &beat : beats) {
    const Lane lane = out.read();
    printf("%d %d %d %d %d %d %d\n", beat.tag, beat.lanes[0].a, beat.lanes[0].b, beat.lanes[1].a,
           beat.lanes[1].b, lane.a, lane.b);
  }
}
