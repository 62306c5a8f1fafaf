/* The address one past a struct, or past an array of structs, differs from that of each field in it. */
#include <stdio.h>
struct point { int x, y; };
struct point single = {1, 2}, many[4] = {{1, 2}};
static volatile int one = 1;
__attribute__((noinline)) static int same(void *a, void *b) { return a == b; }
int main(void) {
  struct point local = {1, 2}, locals[4] = {{one}};
  printf("%d %d\n", same(&single + 1, &single.y), same(many + 4, &many[0].y));
  printf("%d %d\n", same(&local + 1, &local.y), same(locals + 4, &locals[0].y));
  printf("%d\n", single.x + single.y + many[one].x + many[one].y + local.x + locals[one].y);
  return 0;
}
