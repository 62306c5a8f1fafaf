/* A few records move up and down within their array, by a length that is known at run time. */
#include <stdio.h>
#include <string.h>

struct flit { char hops; short payload; };
struct queue { int length; struct flit slots[4]; };

int main(int argc, char **argv) {
  struct queue queue = {0}, copy = {0};
  for (int turn = 0; turn < 3 + argc; turn++) {
    memmove(&queue.slots[1], &queue.slots[0], queue.length++ * sizeof(struct flit));
    queue.slots[0] = (struct flit){turn, 100 * turn};
  }
  while (queue.length > 0) {
    memcpy(copy.slots, queue.slots, queue.length * sizeof(struct flit));
    memmove(&queue.slots[0], &queue.slots[1], --queue.length * sizeof(struct flit));
    for (int i = 0; i < 4; i++)
      printf("%d %d %d\n", queue.slots[i].hops, queue.slots[i].payload, copy.slots[i].payload);
  }
  return 0;
}
