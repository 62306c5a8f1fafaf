// From source, an array in a global is known to decay, so each of these splits with no choice of
// field. That holds in templates, lambdas and constant expressions, and without any variable.
#include <cstdio>
#include <cstring>
struct S { int first[4]; char name[8]; int a[4]; short grid[2][3]; int n; };
static S g = {{1, 2, 3, 4}, "abc", {5, 6, 7, 8}, {{1, 2, 3}, {4, 5, 6}}, 2}, many[3];
static constexpr struct { int id, squares[4], end; } table = {7, {0, 1, 4, 9}, 8};

static int total(const int *p, int n) { return n ? *p + total(p + 1, n - 1) : 0; }
static int bare() { return g.a[g.n] + total(g.first, g.n); }
template <int N> static int scaled(int n) { return N * total(g.a, n) + total(&g.first[0], n); }
constexpr int square(int i) { return *(table.squares + i); }
static_assert(square(3) == 9);
static int nine = square(3);
struct Reader {
  const int *from;
  Reader() : from(g.a) {}
  int at(int i) const { return from[i] + *(g.first + i); }
};

int main(int argc, char **) {
  static S own;
  std::memset(own.a, 1, argc * sizeof(int));
  std::strcpy(many[1].name, g.name + argc);
  std::snprintf(own.name, sizeof own.name, "%s!", many[1].name);
  int sum = 0;
  for (int value : g.a) sum += value;
  const short *row = g.grid[0];
  auto generic = [](auto n) { return total(g.a, n); };
  std::printf("%d %d %d %d %d %d %d %s %d\n", bare(), scaled<3>(argc), square(argc) + nine, sum,
              row[argc], generic(argc), Reader().at(argc), own.name, own.a[0]);
}
