// Trailing arrays of no, one and two declared elements, that are indexed, walked, copied and grown.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct Point { int x; short y; };
struct Path { short id; int length; struct Point points[]; };
struct Text { long hash; char chars[1]; };
struct Row { int width; double scale; short cells[2]; };
static struct Path *append(struct Path *path, struct Point next) {
  path = realloc(path, sizeof *path + (path->length + 1) * sizeof next);
  if (!path) exit(1);
  path->points[path->length++] = next;
  return path;
}
static int walk(const struct Point *from, const struct Point *to) {
  int sum = 0;
  for (; from != to; from++) sum = sum * 2 + from->x - from->y;
  return sum;
}
static struct Text *intern(const char *chars) {
  struct Text *text = malloc(offsetof(struct Text, chars) + strlen(chars) + 1);
  if (!text) exit(1);
  text->hash = (long)strlen(chars) * 31;
  strcpy(text->chars, chars);
  return text;
}
int main(int argc, char **argv) {
  struct Path *path = calloc(1, sizeof *path);
  if (!path) return 1;
  path->id = 4;
  for (int i = 0; i < argc + 8; i++) path = append(path, (struct Point){i * i, i});
  printf("%d %d %d\n", path->id, walk(path->points, path->points + path->length), path->points[path->length - argc].y);
  free(path);
  struct Text *text = intern(argc > 1 ? "other" : "a trailing string");
  printf("%ld %s %c\n", text->hash, text->chars, text->chars[argc + 3]);
  free(text);
  struct Row *row = malloc(sizeof *row + (argc + 4) * sizeof(short));
  if (!row) return 1;
  row->width = argc + 6, row->scale = 0.5;
  for (int i = 0; i < row->width; i++) row->cells[i] = 3 * i;
  printf("%g\n", row->scale * row->cells[row->width - 1]);
  free(row);
}
