// The kernel alone and its simulation both have the text of an annotation.
// RUN: rm-struct-check %s --top=kernel --hardware --kernel-only | grep '^match: same'
struct Pair { short low; int high __attribute__((annotate("hls.bram"))); };

int kernel(struct Pair *pair) { return pair->high += pair->low; }

int main(void) {
  struct Pair pair = {1, 2};
  return kernel(&pair) != 3;
}
