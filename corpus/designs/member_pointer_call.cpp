// The object of a call through a pointer to a member function is split.
// Flags: --strict
#include <cstdio>
struct Counter { int total; short calls; void add(int n) { total += n; calls++; } };
static Counter counter;
template <class O, class M> void task(O &o, M m, int n) { (o.*m)(n); }
int kernel(int n) { task(counter, &Counter::add, n); return counter.total + counter.calls; }
int main() { printf("%d\n", kernel(4)); }
