// What a helper has written is not lost when it leaves by a jump.
// DEFINE: %{check} = rm-struct-check %s --hardware --link=before --checks=behaviour,optimised
// RUN: %{check} --top=port -O2
// RUN: %{check} --top=port
// RUN: %{check} --top=local -O2
// RUN: %{check} --top=local
// RUN: %{check} --top=builtin -O1
#include <setjmp.h>
#include <stdio.h>
#define APART __attribute__((noinline))

struct Stats { int errors, last; };
static jmp_buf again;
static void *frame[5];

APART static void fail(void) { longjmp(again, 1); }
APART static void parse(struct Stats *s, int x) {
  s->last = x;
  if (x < 0) s->errors++, fail();
}
APART void port(struct Stats *s, int x) { if (!setjmp(again)) parse(s, x); }

APART static void guarded(struct Stats *s, int x) {
  if (setjmp(again)) return;
  s->errors += 10;
  parse(s, x);
}
APART int local(int x) {
  struct Stats s = {0, 0};
  guarded(&s, x);
  return s.errors * 100 + s.last;
}

APART static void leap(struct Stats *s, int x) {
  s->errors += 2;
  if (x < 0) __builtin_longjmp(frame, 1);
}
APART void builtin(struct Stats *s, int x) { if (!__builtin_setjmp(frame)) leap(s, x); }

int main(int argc, char **argv) {
  struct Stats s = {0, 0};
  for (int x = -argc; x < 1; x++) {
    port(&s, x);
    builtin(&s, x);
    printf("%d %d %d\n", s.errors, s.last, local(x));
  }
}
