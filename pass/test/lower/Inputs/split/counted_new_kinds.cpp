// The count in front of the elements is no multiple of their size, and the arrays change hands.
#include <cstdio>
#include <new>
static long total;
struct Cell {
  char kind = 'c';
  int weight = 2;
  short marks[6] = {};
  ~Cell() { total = total % 9973 * 3 + weight + marks[1]; }
};
struct Wide {
  alignas(16) double level = 1.5;
  long hits[2] = {3, 4};
  ~Wide() { total += long(level) * hits[1]; }
};
struct Grid {
  Cell *cells = nullptr;
  int size = 0;
  void resize(int wanted) {
    Cell *fresh = new Cell[wanted];
    for (int i = 0; i < size && i < wanted; i++) fresh[i].weight = cells[i].weight + 1;
    delete[] cells;
    cells = fresh, size = wanted;
  }
  ~Grid() { delete[] cells; }
};
int main(int argc, char **) {
  {
    Grid grid;
    for (int i = 0; i < 4; i++) {
      grid.resize(i * argc * 2);
      if (i) grid.cells[i].marks[argc] = short(i);
    }
  }
  if (Wide *wide = new (std::nothrow) Wide[3]) {
    wide[argc].hits[1] = 9;
    delete[] wide;
  }
  std::printf("%ld\n", total);
}
