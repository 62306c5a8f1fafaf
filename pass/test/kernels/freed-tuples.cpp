// A function that shares a pointer with foreign code keeps its tuple, until inlining shows that the
// pointer is its own. It may then be recursive, stay a helper, be copied, or be invoked.
// RUN: rm-struct %s --top=kernel --hardware --kernel-only -o %t.ll
// RUN: not grep -F '{ i64, double }' %t.ll
// RUN: rm-struct-check %s --top=kernel --hardware
// RUN: rm-struct-check %s --top=kernel --hardware -DCATCH
// RUN: rm-struct-check %s --top=kernel --hardware -O1
// RUN: rm-struct %s --top=plain --hardware --strict --kernel-only -o %t.ll && unfit %t.ll
// RUN: rm-struct-check %s --top=plain --hardware --strict
extern "C" int printf(const char *, ...);
struct Pair { long count; double weight; };
using Step = Pair (*)(long);

static Pair down(long n) {
  if (n < 1) return {1, 2.5};
  const Pair below = down(n - 1);
  return {below.count + n, below.weight * 2};
}
__attribute__((noinline)) static Pair apart(long n) {
  if (n & 1) return {n, 0.5};
  return {3, double(n)};
}
static long apply(bool own, Step mine, Step other, long n) {
#ifdef CATCH
  try {
#endif
    const Pair got = (own ? mine : other)(n);
    return got.count * 3 + long(got.weight * 4);
#ifdef CATCH
  } catch (...) { return -1; }
#endif
}
extern "C" long kernel(Step other, long n) { return apply(true, down, other, n) + apply(true, apart, other, n); }
extern "C" long plain(Step other, long n) { return apply(true, apart, other, n); }
int main() { printf("%ld %ld %ld %ld\n", kernel(nullptr, 5), kernel(nullptr, 4), plain(nullptr, 7), plain(nullptr, 2)); }
