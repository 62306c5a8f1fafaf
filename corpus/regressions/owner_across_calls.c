/* The way from a character member back to its struct is spread over functions and slots, so no one
   place shows that the pointer leaves the member. */
#include <stddef.h>
#include <stdio.h>
struct line { int length; char text[8]; int tag; };
struct line lines[2], others[2];
static volatile int one = 1;
static char *volatile kept;
__attribute__((noinline)) static char *before(char *text) { return text - offsetof(struct line, text); }
__attribute__((noinline)) static int weight(char *at, int column) {
  struct line *l = (struct line *)before(at - column);
  return l->tag + l->length;
}
__attribute__((noinline)) static void keep(char *at, int column) {
  kept = at - column - offsetof(struct line, text);
}
int main(void) {
  for (int k = 0; k < 2; k++) lines[k].length = others[k].length = 3 + k, lines[k].tag = others[k].tag = 50;
  for (int k = 0; k < 2; k++) {
    printf("%d\n", weight(&lines[k].text[k + one], k + one));
    keep(&others[k].text[k + one], k + one);
    printf("%d\n", ((struct line *)kept)->tag);
  }
  return 0;
}
