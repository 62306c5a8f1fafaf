/* A block that is longer than its type, from calloc with a count of one, and then grown. */
#include <stdio.h>
#include <stdlib.h>

struct entry { short low, high; };
struct table { char kind; long total; struct entry entries[4]; };

int main(int argc, char **argv) {
  int count = argc + 9;
  struct table *table = calloc(1, sizeof *table + count * sizeof(struct entry));
  for (int i = 0; i < count; i++)
    table->total += table->entries[i].high = i;
  table = realloc(table, sizeof *table + ++count * sizeof(struct entry));
  printf("%d %ld %d\n", table->kind, table->total, table->entries[count - 2].high);
  free(table);
  return 0;
}
