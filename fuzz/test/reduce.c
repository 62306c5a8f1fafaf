// `reduce` on a user's file.

// DEFINE: %{faulty} = --load-pass-plugin=%faults --passes='plant<dropped-byval-copy>,rm-struct<whole-program>'
// RUN: rm -rf %t && mkdir %t && cd %t && echo 5 > input

// RUN: exits 0 rm-struct-campaign reduce %s --out=c -- word | grep 'nothing to reduce'
// RUN: test ! -e c

// The sanitizers set aside a program that is to blame itself.
// RUN: exits 3 rm-struct-campaign reduce %s -DOVERFLOW --out=c %{faulty} -- word \
// RUN:   | grep 'undefined behaviour: signed integer overflow'

// RUN: exits 1 rm-struct-campaign reduce %s --out=c %{faulty} --stdin=input --reduce-time=0 -- word \
// RUN:   | grep 'not reduced'
// RUN: exits 1 rm-struct-campaign reduce c/findings/* | FileCheck %s
// CHECK: mismatch with {{.*}}; 1 program; {{[1-5][0-9]}} lines{{$}}
// RUN: ls c/findings | count 1
// RUN: grep 'byval(' c/findings/*/reduced.ll
// RUN: not diff c/findings/*/expected.txt c/findings/*/actual.txt
// RUN: exits 1 c/findings/*/repro.sh
// RUN: exits 0 c/findings/*/repro.sh --passes='rm-struct<whole-program>'

// The test that C-Vise is given.
// RUN: exits 1 rm-struct-campaign replay c/findings/* --source=%s
// RUN: echo 'int main(void) { return 0; }' > sound.c
// RUN: exits 0 rm-struct-campaign replay c/findings/* --source=sound.c

// A fuzzer's crash file is bitcode without an extension, and need not be a program.
// RUN: clang -c -emit-llvm -Dmain=entry %s -o crash-0a1b
// RUN: exits 1 rm-struct-campaign reduce crash-0a1b --out=c --load-pass-plugin=%faults \
// RUN:   --passes='plant<crash>' | grep 'pass-crash: crashOnMemset; 1 program'
// RUN: ls c/findings | count 2

#include <stdio.h>

struct Samples {
  int values[8];
};

static int consume(struct Samples samples) {
  int sum = 0;
  for (int i = 0; i < 8; ++i)
    sum += samples.values[i]++;
  return sum;
}

int main(int argc, char **argv) {
  struct Samples samples = {0};
  scanf("%d", &samples.values[1]);
#ifdef OVERFLOW
  samples.values[2] = 0x7fffffff + argc;
#endif
  printf("%s %d\n", argv[argc - 1], consume(samples));
  printf("%d\n", samples.values[0]);
  return 0;
}
