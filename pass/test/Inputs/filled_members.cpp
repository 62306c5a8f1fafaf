// Clang fills the rest of a member array in a loop of its own, with no decay. That stays in the array.
#include <cstdio>
struct Cell { int value; Cell(int value = 7) : value(value) {} };
struct S { int a[40]; char text[30]; Cell cells[9]; Cell grid[3][4]; int end; };
static int next() { static int count; return ++count; }
static S global = {{next(), next()}, {'a'}, {next()}, {{next()}}, next()};
int main(int argc, char **) {
  S local = {{argc}, {char('a' + argc)}, {argc, 2}, {{argc}, {3}}, 5};
  std::printf("%d %d %d %d\n", local.a[argc], local.text[argc], local.cells[argc + 4].value,
              local.grid[2][argc].value + local.end);
  std::printf("%d %d %d\n", global.a[argc], global.cells[argc].value, global.grid[argc][3].value);
}
