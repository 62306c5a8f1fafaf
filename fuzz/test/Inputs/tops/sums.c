// As tops: `sum` needs a measured extent, `spare` is never called, and `first` is variadic.
struct Pair { short weight; int value; };

int sum(const struct Pair *pairs, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += pairs[i].weight * pairs[i].value;
  return total;
}

int spare(struct Pair *pairs, int at) { return pairs[at].value; }

int first(int number, ...) { return number; }

int main(void) {
  struct Pair pairs[5] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}};
  return sum(pairs + 1, 3) + first(1, 2) != 99;
}
