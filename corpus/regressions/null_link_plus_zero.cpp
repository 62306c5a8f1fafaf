// Tree nodes name their children by a pointer and a count; a leaf's range is null plus zero.
#include <stdio.h>
struct Node { int value; Node *children; int count; };
Node pool[4];
__attribute__((noinline)) static int sum(Node *first, Node *last) {
  int total = 0;
  for (; first != last; ++first) total += first->value;
  return total;
}
int main() {
  pool[0] = {1, pool + 1, 2};
  pool[1] = {2, pool + 3, 1};
  pool[2] = {3, nullptr, 0};
  pool[3] = {4, nullptr, 0};
  for (Node &n : pool) printf("%d\n", sum(n.children, n.children + n.count));
  printf("%d\n", pool[0].children->children->value);
  return 0;
}
