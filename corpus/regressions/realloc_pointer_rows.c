/* A heap array of structs that hold only an array of struct pointers keeps its contents when it grows. */
#include <stdio.h>
#include <stdlib.h>
struct item { int a; char b; } items[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
struct row { struct item *cell[4]; };
int main(void) {
  struct row *rows = malloc(2 * sizeof *rows);
  for (int i = 0; i < 8; i++) rows[i / 4].cell[i % 4] = items + i % 4;
  rows = realloc(rows, 3 * sizeof *rows);
  for (int i = 0; i < 8; i++) printf("%d %d\n", rows[i / 4].cell[i % 4]->a, rows[i / 4].cell[i % 4]->b);
  free(rows);
  return 0;
}
