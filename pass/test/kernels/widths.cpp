// Bits are dropped only where they cannot matter.
// RUN: rm-struct %s --top=kernel --hardware --width=Wide --width=Loose --list -o %t.ll 2>&1 | FileCheck %s
// RUN: rm-struct-check %s --top=kernel --hardware --width=Wide --width=Loose
// RUN: exits 1 rm-struct %s --top=kernel --hardware --width=Loose --strict -o %t.ll
// CHECK:      warning: 'loose' keeps more bits than its values have [inexact-width]
// CHECK-NOT:  warning
// CHECK:      function kernel.flat(inout i70 wide[3], inout i16 *loose, in i70 step,
// CHECK-SAME:   in i3 *header.kind, in i9 *header.size, in i16 *header.size.spare, in i8 header.pad2[2],
// CHECK-SAME:   out i11 odd.a[2], in i10 odd.b[2], out i32 result)

// The table is evaluated, so the kernel can do without the code that starts the program.
// RUN: rm-struct %s --top=kernel --hardware --width=Wide --kernel-only -o %t.ll && unfit %t.ll
// RUN: FileCheck %s --check-prefix=TABLE --implicit-check-not=_ZGV < %t.ll
// TABLE-DAG: @steps = internal constant [2 x i70] [i70 5, i70 -9]
// TABLE-DAG: @starts = internal constant [2 x i70] [i70 1, i70 2]
// RUN: exits 2 rm-struct %s --top=late --hardware --kernel-only -o %t.ll 2>&1 | grep "'seed' gets its value when the program starts"
#include <cstdio>
#include <cstdlib>
#include <cstring>

template <int W, bool Signed> struct Wide {
  unsigned words[(W + 31) / 32];
  Wide(int v = 0) {
    for (unsigned &word : words) word = v, v = v < 0 ? -1 : 0;
    adjust();
  }
  ~Wide() {}
  void adjust() volatile { words[W / 32] = int(words[W / 32] << (32 - W % 32)) >> (32 - W % 32); }
  void operator+=(const Wide &other) {
    unsigned long long carry = 0;
    for (int i = 0; i <= W / 32; i++) words[i] = carry = (carry >> 32) + words[i] + other.words[i];
    adjust();
  }
};
// Its bits above the width are data.
template <int W> struct Loose { unsigned short bits; };
struct Header { unsigned kind : 3, size : 9; };
struct __attribute__((packed)) Odd { unsigned a : 11, b : 10; };
using Number = Wide<70, true>;

static const Number steps[2] = {5, -9};
unsigned kernel(Number wide[3], Loose<4> &loose, Number step, const Header *header, Odd odd[2]) {
  static const Number starts[2] = {1, 2};
  for (int i = 0; i < 3; i++) {
    step += steps[i & 1];
    wide[i] += step;
    wide[i] += starts[i & 1];
  }
  loose.bits += 100;
  for (int i = 0; i < 2; i++) odd[i].a = odd[i].b + header->kind;
  unsigned word;
  std::memcpy(&word, header, sizeof word);
  return word;
}

static int seed = std::atoi("3");
int late() { return seed; }

int main() {
  Number wide[3] = {-4, 7, 0};
  wide[2].words[0] = wide[2].words[1] = ~0U, wide[2].words[2] = 31;
  Loose<4> loose = {3};
  Header header;
  Odd odd[2] = {{1, 1000}, {2, 3}};
  const unsigned word = 0xabcdef12;
  std::memcpy(&header, &word, sizeof word);
  std::printf("%x\n", kernel(wide, loose, 2, &header, odd));
  for (const Number &n : wide) std::printf("%x %x %x\n", n.words[2], n.words[1], n.words[0]);
  std::printf("%d %d %d %d\n", loose.bits, odd[0].a, odd[0].b, odd[1].a);
}
