struct Cell { int value; short count; };
struct Gain { short low; int high; };
struct Weights { int bias; int taps[4]; };
static constant struct Gain gains[2] = {{1, 2}, {3, 4}};
static int weigh(const struct Cell *cell, int factor) { return cell ? cell->value * factor + cell->count : 0; }
kernel void blend(global struct Cell *cells, struct Weights w, int count) {
  local struct Cell tile[4];
  struct Cell own = {w.bias, 1};
  for (int i = 0; i < 4; i++) tile[i] = cells[i];
  for (int i = 0; i < count; i++) {
    const struct Cell *picked = i % 3 == 0 ? (struct Cell *)&own : i % 3 == 1 ? (struct Cell *)&tile[i % 4] : (struct Cell *)0;
    cells[i].value = weigh(picked, w.taps[i % 4]) + weigh(&cells[i], gains[i % 2].high);
    cells[i].count += gains[i % 2].low;
  }
}
