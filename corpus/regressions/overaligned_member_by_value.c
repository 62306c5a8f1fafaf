/* An over-aligned union that is a member of a struct is passed by value to a variadic function. */
#include <stdarg.h>
#include <stdio.h>
union cell { long double real; char text[48]; };
struct entry { long key; union cell cell; int uses; };
struct entry first = {1, {2.5}, 3}, second = {1, {3.5}, 4};
static volatile int one = 1;
__attribute__((noinline)) long double real_of(int n, ...) {
  va_list list;
  va_start(list, n);
  union cell c = va_arg(list, union cell);
  va_end(list);
  return c.real;
}
int main(void) {
  struct entry local = first;
  local.key += one;
  printf("%Lf %Lf %Lf\n", real_of(1, first.cell), real_of(1, second.cell), real_of(1, local.cell));
  printf("%ld\n", local.key + second.key * one + first.key * one);
  return 0;
}
