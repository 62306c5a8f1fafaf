// With --hardware, a variable that code outside the kernel uses, or may use, is a port.
// RUN: each-top %s --hardware
// DEFINE: %{alone} = rm-struct %s --hardware --kernel-only --strict -o %t.ll --list
#include <stdio.h>
#define KERNEL __attribute__((noinline))

// TOP: configured => split
// RUN: %{alone} --top=configured | FileCheck %s --check-prefix=CONFIGURED
// RUN: not grep '^@' %t.ll
// CONFIGURED: configured.flat(in i32 x, in i32 config.gain, in i16 config.bias, out i32 result)
static struct { int gain; short bias; } config;
KERNEL static int scaled(int x) { return x * config.gain; }
KERNEL int configured(int x) { return scaled(x) + config.bias; }

// TOP: visible => split
// TOP: visible --state=calls => split
// RUN: %{alone} --top=visible | FileCheck %s --check-prefix=VISIBLE
// VISIBLE: visible.flat(in i32 x, out i8 trace.kind[4], out i32 trace.value[4], inout i32 *calls)
// RUN: %{alone} --top=visible --state=calls --state=trace | FileCheck %s --check-prefix=INSIDE
// INSIDE: visible.flat(in i32 x)
// RUN: exits 2 %{alone} --top=visible --state=nothing 2>&1 | grep 'the candidates are calls, trace'
// RUN: exits 2 rm-struct %s --top=visible --state=calls --list 2>&1 | grep 'needs --top and --hardware'
struct Entry { char kind; int value; } trace[4] = {{1}};
int calls = 1;
KERNEL void visible(int x) { trace[calls & 3].kind = 1, trace[calls++ & 3].value = x; }

// State that only the kernel uses stays inside, and so does a table that nothing writes.
// TOP: private => split
// RUN: %{alone} --top=private | FileCheck %s --check-prefix=PRIVATE
// PRIVATE: private.flat(in i32 x, out i32 result)
static int table[2] = {3, 4};
KERNEL int private(int x) { static int last; return last += table[x & 1]; }

// TOP: indirect => shared-state
// RUN: exits 2 %{alone} --top=indirect 2>&1 | grep "cannot apply: 'limit' can be used outside"
static int limit, other, *const choices[2] = {&limit, &other};
KERNEL int indirect(int x) { return *choices[x & 1]; }

int main(int argc, char **argv) {
  config.gain = 3, config.bias = 4, limit = 5;
  visible(7), private(0);
  printf("%d %d %d %d %d\n", configured(5), trace[1].value, private(1), table[argc], indirect(0));
}
