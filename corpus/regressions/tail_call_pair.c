// A pair in registers comes back through a guaranteed tail call.
#include <stdio.h>
struct pair { long long low; int high; };
#if defined(__x86_64__) || defined(__aarch64__)
#define TAIL __attribute__((musttail))
#else
#define TAIL
#endif
__attribute__((noinline)) static struct pair make(int n) { return (struct pair){n, 2 * n}; }
__attribute__((noinline)) static struct pair next(int n) { TAIL return make(n + 1); }
int main(int argc, char **argv) {
  struct pair p = next(argc);
  printf("%lld %d\n", p.low, p.high);
}
