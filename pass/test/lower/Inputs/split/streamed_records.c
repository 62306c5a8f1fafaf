// A read that ends within a record fills just so much of it. Lengths may be in bytes, and known
// only at run time.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct Sample { int time; short level[2]; };
struct Header { short kind, version; int count; };
static struct Sample taken[9], loaded[9];
int main(int argc, char **argv) {
  const struct Header header = {7, 2, argc + 4};
  struct Header seen = {0, 0, -1};
  for (int i = 0; i < 9; i++) taken[i] = (struct Sample){i * 1000, {i, -i}}, loaded[i] = (struct Sample){-1, {-2, -3}};
  FILE *file = tmpfile();
  if (!file) return 1;
  printf("%zu ", fwrite(&header, sizeof header, 1, file));
  printf("%zu ", fwrite(taken + 1, 1, header.count * sizeof *taken, file));
  printf("%zu ", fwrite(&taken[8], 6, 1, file));
  printf("%zu ", fwrite(taken, sizeof *taken, argc - 1, file));
  rewind(file);
  printf("%zu ", fread(&seen, 1, sizeof seen, file));
  printf("%zu\n", fread(loaded, sizeof *loaded, seen.count + 3, file));
  for (int i = 4; i < 7; i++) printf("%d %d %d, ", loaded[i].time, loaded[i].level[0], loaded[i].level[1]);
  printf("%d %d\n", memcmp(loaded, taken + 1, seen.count * sizeof *taken), memcmp(loaded, taken, sizeof taken) != 0);
  int ends[2];
  if (pipe(ends) || write(ends[1], taken, (argc + 2) * sizeof *taken) < 0) return 1;
  printf("%zd ", read(ends[0], loaded, sizeof loaded));
  printf("%d %d\n", loaded[2].level[1], loaded[3].time);
}
