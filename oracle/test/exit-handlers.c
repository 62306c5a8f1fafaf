// What exit handlers and destructors print and write is compared, however the program ends.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: for way in "-DEND=exit" "-DEND=return -DLATE" "-DEND=exit -DDESTRUCTOR" "-DEND=exit -xc++"; do \
// RUN:   clang $way -S -emit-llvm -DWORD='"one"' %s -o one.ll && \
// RUN:   clang $way -S -emit-llvm -DWORD='"two"' %s -o two.ll && \
// RUN:   rm-struct-check one.ll --any-pass --flattened=one.ll | grep 'exits with status 3' && \
// RUN:   exits 1 rm-struct-check one.ll --any-pass --flattened=two.ll | FileCheck %s || exit; \
// RUN: done
// CHECK:      mismatch: the first difference is in stdout, line 2
// CHECK-NEXT: original: "one\n"
// CHECK-NEXT: output: "two\n"

// So it is on the JIT of a campaign.
// RUN: mkdir own && cp %s own && exits 1 rm-struct-campaign run --out=c --corpus=own --seeds=1 --jobs=1 \
// RUN:   --cflags='-DEND=exit -DWORD=\"one\"' --reduce-time=0 --load-pass-plugin=%faults \
// RUN:   --passes='rm-struct<whole-program>,plant<lost-store>' | grep 'culprit plant<lost-store>'

#include <stdio.h>
#include <stdlib.h>

static struct {
  short shown;
  int other;
} state;

static void say(void) { puts(state.shown ? WORD : "nothing"); }
static void sayLater(void) { atexit(say); }

#ifdef __cplusplus
static struct Speaker {
  ~Speaker() { say(); }
} speaker;
#elif defined DESTRUCTOR
__attribute__((destructor)) static void last(void) { say(); }
#endif
static void first(void) { puts("first"); }

int main(int argc, char **argv) {
  state.shown = argc;
#if defined LATE
  atexit(sayLater);
#elif !defined __cplusplus && !defined DESTRUCTOR
  atexit(say);
#endif
  atexit(first);
  END(3);
}
