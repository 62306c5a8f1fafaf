// Each port has a name of its own, and none has a library's.
// RUN: rm-struct %s --top=kernel --hardware --strict --list | FileCheck %s
// RUN: rm-struct %s --top=kernel --strict --list | FileCheck %s --check-prefix=PLAIN
// RUN: rm-struct-check %s --top=kernel --hardware
// CHECK: function kernel.flat(in i8 *pair.1, in i32 *pair.0, in float *z.real, in float *z.imag,
// CHECK-SAME: in i32 *point.x, in i32 *point.y, in i32 *point.raw_value,
// CHECK-SAME: in i16 *line.Delay_1.Delay_0, in i16 *line.Delay_1.tap, in i16 *line.tap, out i32 result)
// PLAIN: *pair.1, {{.*}} *pair.0, {{.*}} *line.Delay_1.Delay_0.tap, in i16 *line.Delay_1.tap, in i16 *line.tap,

// RUN: exits 2 rm-struct %s --top=kernel --pack=typo --list 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: the candidates are kernel:line, kernel:pair, kernel:point, kernel:z, main:line, main:pair, main:point, main:z{{$}}
#include <complex>
#include <tuple>
struct X { int x; };
struct Y { int y; };
struct Point : X, Y { union { int raw; float value; }; };
template <int N> struct Delay : Delay<N - 1> { short tap; };
template <> struct Delay<0> { short tap; };

int kernel(std::tuple<int, char> &pair, std::complex<float> &z, Point &point, Delay<2> &line) {
  return std::get<0>(pair) - std::get<1>(pair) + z.real() / z.imag() + point.x * point.y - point.raw +
         line.tap * line.Delay<1>::tap - line.Delay<0>::tap;
}

int main() {
  std::tuple<int, char> pair(9, 2);
  std::complex<float> z(8, 2);
  Point point = {{3}, {4}, {5}};
  Delay<2> line = {{{6}, 7}, 2};
  return kernel(pair, z, point, line);
}
