// Two modules share inline functions. Whichever copy the linker picks must serve both.
// RUN: rm-struct -DLIBRARY %s -o %t.ll
// RUN: clang++ -w %s %t.ll -o %t.first && timeout 60 %t.first | FileCheck %s
// RUN: clang++ -w %t.ll %s -o %t.second && timeout 60 %t.second | FileCheck %s
// CHECK: 12 12 3
// CHECK-NEXT: 34 30 7
#include <cstdio>
struct Pair { int a, b; };
inline int scale(const Pair *given) {
  Pair standard = {1, 2};
  const Pair *p = given ? given : &standard;
  return p->a * 10 + p->b;
}
inline int apply(int (*f)(Pair *), int k) {
  Pair p = {k, k + 1};
  return f(&p);
}
inline int sum(Pair *p) { return p->a + p->b; }
inline int (*pick())(Pair *) { return sum; }
static int product(Pair *p) { return p->a * p->b; }
void library();
#ifdef LIBRARY
void library() {
  Pair q = {1, 2};
  std::printf("%d %d %d\n", scale(nullptr), apply(product, 3), pick()(&q));
}
#else
int main() {
  Pair q = {3, 4};
  library();
  std::printf("%d %d %d\n", scale(&q), apply(product, 5), pick()(&q));
}
#endif
