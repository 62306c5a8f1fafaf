// A weak function keeps its signature but for the tuple that it returns. It is internal afterwards,
// and its debug info must not make a second run cut its ports.
//
// RUN: clang --target=x86_64-linux-gnu -O1 -g -c -emit-llvm %s -o %t.bc
// RUN: rm-struct %t.bc -o %t.first.ll
// RUN: rm-struct %t.first.ll -S -o - | FileCheck %s
//
// CHECK: define internal [2 x i64] @make(

struct record {
  short low, high;
  int count;
  long total;
} last;

__attribute__((weak)) struct record make(int count) { return (struct record){1, 2, count, 4}; }

int main(int count, char **words) {
  last = make(count);
  return last.high + !words;
}
