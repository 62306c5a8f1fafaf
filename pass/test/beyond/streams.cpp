// Members go to the stream operators of the C++ library.
// RUN: rm-struct %s --strict --list | FileCheck %s
// RUN: echo 7 2.5 > %t.in && rm-struct-check %s --stdin=%t.in
// CHECK: split 'r' in 'main': i32 r.count, i8 r.name[8], double r.level
#include <iostream>
struct Reading { int count; char name[8]; double level; };
int main() {
  Reading r = {0, "gain", 0};
  std::cin >> r.count >> r.level;
  std::cout << r.name << ' ' << r.count * r.level << '\n';
}
