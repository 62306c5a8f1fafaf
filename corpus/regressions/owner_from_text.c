/* A pointer into a character member, and its position, lead back to the enclosing struct. */
#include <stddef.h>
#include <stdio.h>
struct line { int length; char text[8]; int tag; };
struct line lines[2];
static volatile int one = 1;
__attribute__((noinline)) static int weight(char *at, int column) {
  struct line *l = (struct line *)(at - column - offsetof(struct line, text));
  return l->tag + l->length;
}
int main(void) {
  for (int k = 0; k < 2; k++) lines[k].length = 3 + k, lines[k].tag = 50;
  for (int k = 0; k < 2; k++) printf("%d\n", weight(&lines[k].text[k + one], k + one));
  return 0;
}
