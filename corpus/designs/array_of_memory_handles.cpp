// The top function takes an array of memory handles by value, and a task object hands each to a
// function that it is given. The pointers in the handles become ports.
// Flags: --top=kernel --port=banks=8 --hardware --strict
// Lists: even
#include <cstdio>
template <class T> class mmap {
  T *base;
public:
  explicit mmap(T *p = nullptr) : base(p) {}
  T &operator[](int i) const { return base[i]; }
};
template <class T, int N> struct mmaps {
  mmap<T> bank[N];
  mmap<T> operator[](int i) const { return bank[i]; }
};
struct task {
  template <class... Params, class... Args> task &invoke(void (&f)(Params...), Args &&...args) { f(args...); return *this; }
};
struct Pair { int even; short odd; };

static void butterfly(mmap<Pair> from, mmap<Pair> to, int n) {
  for (int i = 0; i < n; i++) to[i] = {from[i].even + from[i].odd, short(from[i].even - from[i].odd)};
}
void kernel(mmaps<Pair, 4> banks, int n) { task().invoke(butterfly, banks[0], banks[1], n).invoke(butterfly, banks[2], banks[3], n); }
int main() {
  static Pair memory[4][8];
  mmaps<Pair, 4> banks;
  for (int b = 0; b < 4; b++) {
    banks.bank[b] = mmap<Pair>(memory[b]);
    for (int i = 0; i < 8; i++) memory[b][i] = {b * 100 + i, short(i * i)};
  }
  kernel(banks, 6);
  for (auto &bank : memory) {
    for (Pair p : bank) printf("%d/%d ", p.even, p.odd);
    puts("");
  }
}
