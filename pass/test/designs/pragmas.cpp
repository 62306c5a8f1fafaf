// Each pragma stays with its loop, its function or the pieces of its variable, or gets a warning.
// DEFINE: %{kernel} = --top=kernel --hardware --strict
// RUN: rm-struct %s %{kernel} --list -o %t.ll --report=%t.json > %t.list 2> %t.log
// RUN: FileCheck %s < %t.list && FileCheck %s --check-prefix=WARN --implicit-check-not=warning < %t.log
// RUN: FileCheck %s --check-prefix=IR < %t.ll && FileCheck %s --check-prefix=JSON < %t.json
// RUN: rm-struct-check %s %{kernel} --link=before && rm-struct-check %s

// A byte-order mark and CRLF change nothing, also in a line that is continued.
// RUN: mkdir -p %t.dos && cd %t.dos && sed -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' %s > pragmas.cpp
// RUN: rm-struct pragmas.cpp %{kernel} --list | diff - <(sed 's|from .*/|from |' %t.list)

// CHECK-DAG: function stage<8, Config>(out i16 mid.r[8],
// CHECK-DAG: function plain(in i16 mid.r[8],
// CHECK-DAG: function Halve::operator()(
// CHECK-NOT: function
extern "C" int printf(const char *, ...);
#define QUOTE(x) _Pragma(#x)
#define PRAGMA(x) QUOTE(x)
#define LANES 4
#define II 2
struct Pixel { short r; char g; int w[4]; };
struct Config { static const unsigned reuse = 3; };
static Pixel table[8];

template <int N, class C> void stage(const Pixel in[N], Pixel out[N]) {
  const int half = N / 2;
copy:
  for (int i = 0; i < N; i++) {
    // CHECK: pragma 'pipeline II=3 rewind' on loop 'copy' in 'stage<8, Config>', from {{.*}}:[[@LINE+1]]
#pragma hls Pipeline II=C::reuse \
    rewind
    // CHECK-NEXT: pragma 'unroll factor=4' on loop 'copy'
    PRAGMA(HLS unroll factor=half)
#pragma HLS if (N > 8) loop_flatten off
    // CHECK-NEXT: pragma 'dependence variable=out type=inter dependent=false' on loop 'copy'
#pragma HLS dependence variable=out inter false
    out[i] = in[i];
    out[i].r += table[7 - i].r + table[i].g;
    table[i].r = table[i].g = in[i].g;
  }
}

static void plain(const Pixel in[8], int out[8]) {
  for (int i = 0; i < 8; i++) {
    // CHECK-NEXT: pragma 'pipeline II=2' on loop in 'plain'
    _Pragma("HLS PIPELINE II=II")
    int sum = in[i].r + in[i].g, j = 0;
    // WARN: :[[@LINE+1]]: warning: '#pragma HLS bind_op' is ignored: its variable is kept in registers
#pragma HLS bind_op variable=sum op=add impl=dsp
    do {
      // CHECK-NEXT: pragma 'unroll' on loop in 'plain'
#pragma HLS unroll
      sum += in[i].w[j];
    } while (++j < 4);
    out[i] = sum;
  }
}

static int settle(int x) {
#pragma HLS inline
  // Both back edges have one ID, or LLVM would see none.
  // IR-LABEL: define {{.*}} @kernel.flat(
  // IR: br {{.*}} !llvm.loop [[ID:![0-9]+]]
  // IR: br {{.*}} !llvm.loop [[ID]]
  for (;;) {
    // CHECK-NEXT: pragma 'loop_tripcount max=9' on loop in 'kernel'
#pragma HLS loop_tripcount max=2*LANES+1
    if (x > 100) return x;
    if (x & 1) { x += table[x & 7].g + 7; continue; }
    x = x * table[x & 7].r + 1;
  }
}

struct Halve { void operator()(int out[8]) const { out[7] /= 2; } };
struct Cursor { int *at; };
static int *advance(Cursor &cursor) { return cursor.at++; }

void kernel(const Pixel in[8], int out[8], int n, Pixel &last) {
  // CHECK-NEXT: pragma 'interface mode=m_axi bundle=gmem0' on ports 'in.g', 'in.r', 'in.w' in 'kernel'
#pragma HLS INTERFACE m_axi port=in bundle=gmem0
  // CHECK-NEXT: pragma 'interface mode=s_axilite port=return' on function 'kernel'
#pragma HLS INTERFACE mode=s_axilite port=return
  // CHECK-NEXT: pragma 'dataflow' on function 'kernel'
  // CHECK-NEXT: pragma 'dataflow' on stages 'Halve::operator()', 'plain', 'stage<8, Config>'
  // WARN: :[[@LINE+1]]: warning: '#pragma HLS dataflow' is ignored: 'advance' has had to be inlined
#pragma HLS DATAFLOW
  // WARN: :[[@LINE+1]]: warning: '#pragma HLS frobnicate' is ignored: it is unknown
#pragma HLS frobnicate
  // WARN: warning: '#pragma HLS unroll' is ignored: it is in no loop
#pragma HLS unroll
  // WARN: warning: '#pragma HLS array_partition' is ignored: 'nothing' is no variable
#pragma HLS array_partition variable=nothing complete
  // WARN: warning: '#pragma HLS array_reshape' is ignored: 'n' is no integer constant
#pragma HLS array_reshape variable=out block factor=n
  // CHECK-NEXT: pragma 'bind_storage type=ram_2p' on variables 'table.g', 'table.r', from
#pragma HLS bind_storage variable=table type=RAM_2P
  Pixel mid[8];
  // CHECK-NEXT: pragma 'array_partition type=cyclic factor=4' on variables 'mid.g', 'mid.r', 'mid.w' in
#pragma HLS array_partition variable=mid cyclic factor=LANES
  // CHECK-NEXT: pragma 'array_partition type=complete dim=2' on variable 'mid.w' in
  // JSON: "holder": "mid.w",
  // JSON: "dim": 2,
#pragma HLS array_partition variable=mid[0].w complete
  stage<8, Config>(in, mid);
  plain(mid, out);
  Halve()(out);
  Cursor cursor = {out};
  *advance(cursor) += 1;
  last = mid[settle(n) & 7];
}

int main() {
  Pixel in[8] = {{1, 2, {3, 4}}, {5, 6}, {7, 8}, {1, 3}, {2, 2}, {3, 4}, {4, 5}, {5, 2}}, last;
  int out[8];
  kernel(in, out, 3, last);
  printf("%d %d %d\n", out[0], out[7], last.r);
}
