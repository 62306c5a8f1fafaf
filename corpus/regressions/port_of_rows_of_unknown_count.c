// Optimised IR without debug info names only the pair, while the extent of each port counts rows or
// tables. No address has a known range.
int printf(const char *, ...);

struct Pair {
  int first;
  short second;
};

struct Table {
  struct Pair pairs[40];
};

#define NOINLINE __attribute__((noinline))

NOINLINE void by_count(struct Pair (*rows)[4], int count, int column) {
  for (; count > 0; count--, rows++)
    (*rows)[column].second += count;
}

NOINLINE void by_recursion(struct Pair (*rows)[4], int count, int column) {
  if (count > 1)
    by_recursion(rows + 1, count - 1, column);
  (*rows)[column].second += count;
}

NOINLINE void by_offset(struct Pair (*rows)[4], int count, int column) {
  rows[0][column].second++;
  for (int row = 0; row < count; row++)
    for (int i = 0; i < column; i++)
      rows[row][i] = (struct Pair){0};
}

// The optimiser makes this pointer a counter of bytes.
NOINLINE void to_end(struct Pair (*rows)[4], int column) {
  for (struct Pair(*at)[4] = rows; at != rows + 10; at++)
    (*at)[column].second++;
}

NOINLINE void in_first_member(struct Table *rows, int count) { rows->pairs[count].second++; }

int main(int argc, char **argv) {
  static struct Pair rows[10][4];
  static struct Table table;
  by_count(rows, 9 + argc, argc);
  by_recursion(rows, 9 + argc, argc);
  rows[9][0].first = 5;
  by_offset(rows, 9 + argc, argc);
  to_end(rows, argc);
  in_first_member(&table, 9 + argc);
  printf("%d %d %d\n", rows[9][0].first, rows[9][1].second, table.pairs[10].second);
}
