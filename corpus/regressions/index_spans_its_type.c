/* A run-time index selects an element of a member array, and a run-time offset a field; on 32-bit targets both span the index type. */
#include <stddef.h>
#include <stdio.h>
struct part { int a, b, c; };
struct whole { int count; struct part parts[2]; int check; };
struct whole all[2] = {{1, {{2, 3, 4}, {5, 6, 7}}, 8}, {9, {{10, 11, 12}, {13, 14, 15}}, 16}};
struct row { char tag; int i, j; double d; } rows[2] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
static volatile int one = 1;
static volatile size_t where = offsetof(struct row, j);
__attribute__((noinline)) int pick(struct whole *w, int i) { return w->parts[i].b; }
int main(void) {
  printf("%d\n", pick(all + one, one));
  printf("%d\n", *(int *)((char *)&rows[one] + where));
  return 0;
}
