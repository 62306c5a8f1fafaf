// Meets the planted faults `crash` (a memset), `struct-left` and `lost-store` (a short).
struct Pair {
  int a[4];
  short b;
} pair;
int main(void) {
  __builtin_memset(pair.a, 1, sizeof pair.a);
  pair.b = 7;
  return pair.b - 7;
}
