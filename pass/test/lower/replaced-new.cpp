// Another module may replace operator new. It sees the calls that the program makes, and no others.

// RUN: rm-struct --strict %s -o %t.ll --list | FileCheck %s --check-prefix=LIST
// RUN: clang++ -w -fsized-deallocation %s %S/Inputs/tracing-new.cpp -o %t.before
// RUN: clang++ -w -fsized-deallocation %t.ll %S/Inputs/tracing-new.cpp -o %t.after
// RUN: timeout 60 %t.before > %t.expected && timeout 60 %t.after | diff %t.expected -
// RUN: FileCheck %s < %t.expected

// CHECK: new[] 72
// CHECK: refused
// CHECK: delete 24

#include <cstdio>
#include <new>

struct Sample { char channel; double level; short time; };

// LIST: split 'many' in 'main': i8 many.channel[], double many.level[], i16 many.time[]
int main(int argc, char **) {
  Sample *many = new Sample[argc + 2];
  Sample *one = new Sample{1, 2.5, 3};
  for (int i = 0; i < argc + 2; i++)
    many[i] = {char(one->channel + i), one->level * i, short(one->time - i)};
  try {
    Sample *huge = new Sample[argc << 20];
    huge[argc] = *one;
  } catch (const std::bad_alloc &) {
    std::puts("refused");
  }
  Sample *none = new (std::nothrow) Sample[argc << 20];
  std::printf("%d %d %g %d\n", !none, many[2].channel, many[2].level, many[2].time);
  delete[] none;
  delete one;
  delete[] many;
}
