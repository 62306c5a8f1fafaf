// A walking pointer plus the length of its array is compared with the address of the next member.
// That sum has several values by its range, and one that stays with the array.
#include <stdio.h>

struct Item {
  char tag;
  long long value;
};

static struct Box {
  char kind;
  struct Item items[2];
  float weight;
  int count;
} boxes[3];

int main(int argc, char **argv) {
  struct Item *end = (struct Item *)&boxes[1].weight, *at = boxes[1].items;
  for (int i = 0; i < 3; i++)
    boxes[i].kind = boxes[i].count = i + 5;
  int seen = 0;
  for (int i = 0; i < 2 * argc; i++, at++) {
    at->value = i;
    seen = seen * 2 + (i == 0 && at + 2 == end);
  }
  printf("%d %d %lld\n", seen, boxes[1].count, boxes[1].items[1].value);
  return 0;
}
