// A block is stored through a pointer to its slot, which itself comes from memory that escapes.
// It is used as a struct, so the report must list it.
#include <stdio.h>
#include <stdlib.h>

struct Node {
  int key, value;
};

int main(void) {
  void *slot = 0;
  void **table[2] = {0, &slot};
  char text[32];
  snprintf(text, sizeof text, "%p", (void *)table);
  *table[text[0] != 0] = calloc(1, sizeof(struct Node));
  struct Node *node = slot;
  node->value = 3;
  printf("%d %d\n", node->key, node->value);
  return 0;
}
