// A bool that is copied before it is set must not change the field that shares its word.
// RUN: for dialect in c vitis; do \
// RUN:   rm-struct %s --top=kernel --aggregate=words --emit=$dialect -o - | FileCheck %s && \
// RUN:   rm-struct-check %s --top=kernel --aggregate=words --emit=$dialect || exit; \
// RUN: done
// CHECK: bool items_valid[8] = {};
struct Item { _Bool valid; unsigned char value; };

int kernel(int first, int mask) {
  struct Item items[8], words[8];
  for (int i = 0; i < 8; i++) {
    items[i].value = i + first;
    if (i > first)
      items[i].valid = 1;
  }
  for (int i = 0; i < 8; i++)
    words[i] = items[i ^ mask];
  return words[first].value + (first > 100 ? words[mask].valid : 0);
}

int main(int count, char **words) { return kernel(count + 2, count) != 5; }
