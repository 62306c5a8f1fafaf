// Static locals of templates are the kernel's state, and tables that constants fill are constants.
// DEFINE: %{alone} = rm-struct %s --hardware --strict --kernel-only -S -o -
// RUN: each-top %s --hardware
// RUN: %{alone} --top=delays | FileCheck %s --check-prefix=DELAYS
// RUN: %{alone} --top=weighs | FileCheck %s --check-prefix=WEIGHS
// RUN: %{alone} --top=fills_once | FileCheck %s --check-prefix=FILLS --implicit-check-not='call double'
// RUN: %{alone} --top=large | not grep _ZGV
// RUN: for top in delays weighs fills_once fills_late; do \
// RUN:   rm-struct-check %s --top=$top --hardware --kernel-only || exit; \
// RUN: done

// The linker would have given another file the same variable.
// RUN: rm-struct %s -DKERNEL --top=delays --hardware -o %t.bc && clang++ -DOTHER %s %t.bc -o %t
// RUN: not --crash %t 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: rm-struct: 'previous' is inside the kernel, but another file uses its function [shared-state]
#include <cmath>
#include <cstdio>
#include <cstring>
struct Beat { unsigned data; bool last; };
template <int Shift> unsigned stage(unsigned x) {
  static Beat previous;
  const unsigned out = (previous.data >> Shift) + previous.last;
  previous = {x, x > 3};
  return out;
}

#ifdef OTHER
unsigned delays(unsigned);
int main() { return stage<1>(8) + delays(1); }
#else
// DELAYS: @previous.last{{.*}} = internal global i1
// TOP: delays => split
unsigned delays(unsigned x) { return stage<2>(stage<1>(x * 9)); }

struct Fixed {
  short raw;
  Fixed(double value) {
    unsigned long bits;
    memcpy(&bits, &value, sizeof bits);
    raw = short((bits & ((1UL << 52) - 1)) >> 45 | 128);
    for (int power = int(bits >> 52) - 1023; power < 0; power++) raw /= 2;
  }
};
static const Fixed weights[4] = {0.5, 0.75, 0.125, 1.0};
// WEIGHS: constant [4 x i16] [i16 64, i16 96, i16 16, i16 128]
// TOP: weighs => split
int weighs(int i) { return weights[i & 3].raw; }

// FILLS: constant [4 x i32] [i32 0, i32 84, i32 90, i32 14]
// TOP: fills_once => split
int fills_once(int i) {
  static bool filled;
  static int sines[4];
  if (!filled) {
    for (int k = 0; k < 4; k++) sines[k] = int(100 * sin(k));
    filled = true;
  }
  return sines[i & 3];
}

// The first call sees the table before it is filled.
// TOP: fills_late => split
int fills_late(int i) {
  static bool filled;
  static int squares[4];
  const int early = squares[3];
  if (!filled) {
    for (int k = 0; k < 4; k++) squares[k] = k * k;
    filled = true;
  }
  return early + squares[i & 3];
}

struct Word {
  unsigned long limb[2];
  Word() { for (auto &own : limb) own = 7; }
};
// TOP: large => split
long large(int i) {
  static Word frame[4096];
  frame[i].limb[1] = i;
  return frame[i / 2].limb[1] + frame[4095 - i].limb[0];
}

#ifndef KERNEL
int main() {
  for (int i = 0; i < 6; i++)
    printf("%u %d %d %d %ld\n", delays(i), weighs(i), fills_once(i), fills_late(i), large(i));
}
#endif
#endif
