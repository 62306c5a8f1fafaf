/* An over-aligned header ends in a one-element array that runs on into the rest of its allocation. */
#include <stdio.h>
#include <stdlib.h>
struct __attribute__((aligned(16))) block { int count; int data[1]; };
int main(void) {
  struct block *b = malloc(64);
  int total = 0;
  b->count = 12;
  for (int i = 0; i < b->count; i++) b->data[i] = i + 20;
  for (int i = 0; i < b->count; i++) total += b->data[i];
  printf("%d\n", total);
  free(b);
  return 0;
}
