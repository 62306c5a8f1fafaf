// Once `pair` is split, `walk` hands one parameter on in the place of another.
struct Pair {
  int first, second, unused[4];
};

volatile int depth = 2;
int sum;

__attribute__((noinline)) void walk(int left, struct Pair pair) {
  if (left > 0) {
    struct Pair next = {pair.second, 3};
    walk(left - 1, next);
  }
  sum += pair.first;
}

int main(void) {
  struct Pair start = {1, 1};
  walk(depth, start);
  return sum;
}
