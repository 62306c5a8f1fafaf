// The planted fault lost-store drops the store to `hits`.
#include <stdio.h>

struct Counter {
  short hits;
  int total;
} counter;

int main(int argc, char **argv) {
  counter.hits = argc + 6;
  counter.total = 2;
  printf("%d %d\n", counter.hits, counter.total);
  return 0;
}
