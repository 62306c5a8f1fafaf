// A kernel may make guaranteed tail calls, or be called by one, and deep recursion needs no stack.

// RUN: for top in passes_on counts_down returns_pair takes_pair takes_large is_tail_called; do \
// RUN:   for form in "" --hardware; do rm-struct-check %s --top=$top $form || exit; done; done

// RUN: rm-struct %s --top=returns_pair --list -o /dev/null | FileCheck %s --check-prefix=PAIR
// PAIR: function returns_pair.flat(in i32 n, out i64 result.low, out i32 result.high)

// What such a call is passed keeps its layout, and the report says so.
// RUN: exits 1 rm-struct %s --top=passes_on --strict -o /dev/null
// RUN: rm-struct %s --top=passes_on --list -o /dev/null | FileCheck %s --check-prefix=PASSED
// PASSED: function passes_on.flat(inout ptr p, in i32 n, out i32 result)

#include <stdio.h>

#define TAIL __attribute__((musttail))

struct Small { int a; short b; };
struct Pair { long long low; int high; };
struct Large { long long a, b, c; };

int add(struct Small *p, int n) { return p->a + n; }
int passes_on(struct Small *p, int n) { p->b++; TAIL return add(p, n + 1); }

int counts_down(struct Small *p, int n) {
  p->b++;
  if (n == 0)
    return p->a;
  TAIL return counts_down(p, n - 1);
}

struct Pair make(int n) { return (struct Pair){n, 2 * n}; }
struct Pair returns_pair(int n) { TAIL return make(n + 1); }

struct Small bump(struct Small s) { s.a++; return s; }
struct Small takes_pair(struct Small s) { s.b++; TAIL return bump(s); }

long long total(struct Large l) { return l.a + l.c; }
#if __clang_major__ >= 22
long long takes_large(struct Large l) { l.a++; TAIL return total(l); }
#else // Its code generator gets such a call wrong.
long long takes_large(struct Large l) { l.a++; return total(l); }
#endif

int is_tail_called(struct Small *p, int n);
int calls_back(struct Small *p, int n) { TAIL return is_tail_called(p, n - 1); }
int is_tail_called(struct Small *p, int n) { p->b++; return n ? calls_back(p, n) + 1 : 0; }

int main(void) {
  struct Small s = {1, 2};
  printf("%d\n", passes_on(&s, 3));
  printf("%d\n", counts_down(&s, 3000000));
  printf("%d %d\n", returns_pair(5).high, takes_pair(s).b);
  printf("%lld\n", takes_large((struct Large){1, 2, 3}));
  printf("%d\n", is_tail_called(&s, 3));
}
