// A read stores just the bytes that it gets: none in a record that it does not reach, which need not
// even exist, and only the first ones in a record in which the input ends.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct Point { short x; char tag, flag; };
struct Shape { int id; struct Point points[3]; int end; };

static void show(const struct Shape *s) {
  printf("%x", s->id);
  for (int i = 0; i < 3; i++) printf(" %x.%x.%x", s->points[i].x, s->points[i].tag, s->points[i].flag);
  printf(" %x\n", s->end);
}

int main(int argc, char **argv) {
  static const char bytes[] = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  for (int length = 0; length <= 40; length += 2 + argc) {
    static struct Shape piped[2];
    struct Shape streamed[2] = {{1, {{2, 3, 4}}, 5}, {6, {{7, 8, 9}}, 10}};
    int ends[2];
    FILE *file = tmpfile();
    if (!file || pipe(ends) || write(ends[1], bytes, length) < 0 || close(ends[1])) return 1;
    fwrite(bytes, 1, length, file);
    rewind(file);
    printf("%zd %zu\n", read(ends[0], piped, sizeof piped), fread(streamed, sizeof *streamed, 2, file));
    for (int i = 0; i < 2; i++) show(piped + i), show(streamed + i);
    rewind(file);
    struct Point *exact = malloc((length / 4 + 1) * sizeof *exact);
    const size_t count = fread(exact, sizeof *exact, 1000 * argc, file);
    printf("%zu %x\n", count, count ? exact[count - 1].x : 0);
    free(exact), fclose(file), close(ends[0]);
  }
}
