// --strict passes only if no struct keeps its layout.

// The copies of an allocator come out alike and are merged again, but its packed block stays listed.
// RUN: exits 1 rm-struct %s --strict -o %t.ll 2>&1 | grep "'block' in 'allocate' is packed"

// From -O1 only debug info knows the list. It is still reported, or split, and only once.
// RUN: exits 1 rm-struct %s -DLIST -O2 --strict -o %t.ll 2>&1 | grep -F '[unpooled-links]'
// RUN: rm-struct %s -DLIST -O2 --strict --pool=16 --list | grep '^split .*pool.value\[16\]'
// RUN: rm-struct-check %s -DLIST -O2
// RUN: rm-struct-check %s -DLIST -O2 --pool=16 --strict

// The uses of what is packed on request, and of a union's members, need no further entry.
// RUN: rm-struct %s -DREQUESTED --pack=nodes --strict -o %t.ll
// RUN: exits 1 rm-struct %s -DREQUESTED -DFOREIGN --pack=nodes --strict -o %t.ll 2>&1 | grep -F '[foreign-memory]'
#include <stdio.h>
#include <stdlib.h>
struct Node { int value; struct Node *next; };

#if defined(LIST)
int main(int argc, char **argv) {
  struct Node *list = NULL;
  for (int i = 0; i < argc + 9; i++) {
    struct Node *node = malloc(sizeof *node);
    node->value = i, node->next = list, list = node;
  }
  int sum = 0;
  for (struct Node *node; (node = list); free(node))
    sum += node->value, list = node->next;
  printf("%d\n", sum);
}
#elif defined(REQUESTED)
static struct Node nodes[2] = {{1, &nodes[1]}, {2}};
static union { struct Size { short width, height; } size; float area; } either;
static struct Size *current = &either.size;
struct Node *other(void);
int main(void) {
#ifdef FOREIGN
  nodes[1].value = other()->value;
#endif
  return nodes[0].next->value + current->height;
}
#else
static void *allocate(size_t size) {
  void *block = malloc(size);
  if (!block) abort();
  return block;
}
static void release(void *block) { free(block); }
int main(void) {
  struct Node *a = allocate(sizeof *a), *b = allocate(2 * sizeof *b);
  char *text = allocate(8);
  text[0] = 1;
  a->value = 1, a->next = b, b->next = b + 1, b[1].value = 2;
  printf("%d %d\n", a->next->next->value, text[0]);
  release(a), release(b), release(text);
}
#endif
