// Code that looks at a port while the kernel runs, or after it, sees the caller's own memory.
// RUN: each-top %s
// RUN: each-top %s --hardware
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#define KERNEL __attribute__((noinline))
struct State { int step, total; };
static struct State state;
static void show(void) { printf("%d %d\n", state.step, state.total); }

// TOP: calls_back => watched-port
KERNEL void calls_back(struct State *s, void (*progress)(void)) { s->step = 1, s->total += 2, progress(); }
// TOP: jumps => watched-port
static jmp_buf out;
KERNEL void jumps(struct State *s) { s->step = 2, s->total++, longjmp(out, 1); }
// TOP: signals => watched-port
static void on_signal(int number) { show(); }
KERNEL void signals(struct State *s) { s->step = 3, s->total++, raise(SIGUSR1); }
// TOP: keeps => retained-port
static struct State *kept;
KERNEL int keeps(struct State *s) { int before = kept ? kept->total : 0; kept = s; return before + s->step; }
// TOP: frees => foreign-call
KERNEL int frees(struct State *s) { int sum = s->step + s->total; free(s); return sum; }
// TOP: exits => watched-port
KERNEL void exits(struct State *s) { s->step = 4, s->total++, exit(0); }

// TOP: polls => watched-port
struct Mailbox { int request, reply; };
static struct Mailbox box;
static void *answer(void *unused) {
  while (!*(volatile int *)&box.request) {}
  *(volatile int *)&box.reply = 5;
  return unused;
}
KERNEL int polls(volatile struct Mailbox *m) { m->request = 1; while (!m->reply) {} return m->reply; }

// Two threads work on different halves of one array.
// TOP: half => split
KERNEL void half(struct State a[2], int which) { for (int i = 0; i < 1000; i++) a[which].total += a[which].step; }
static struct State halves[2] = {{1}, {2}};
static void *upper(void *unused) { for (int i = 0; i < 200; i++) half(halves, 1); return unused; }

// The C library's functions see only what they are passed.
// TOP: prints => split
KERNEL void prints(struct State *s) { s->total += abs(s->step), printf("%d\n", s->total); }

int main(void) {
  pthread_t thread;
  calls_back(&state, show);
  if (!setjmp(out)) jumps(&state);
  signal(SIGUSR1, on_signal);
  signals(&state);
  keeps(&state), state.total = 9;
  printf("%d %d\n", keeps(halves), frees(calloc(1, sizeof state)));
  pthread_create(&thread, 0, answer, 0);
  printf("%d\n", polls(&box));
  pthread_join(thread, 0);
  pthread_create(&thread, 0, upper, 0);
  for (int i = 0; i < 200; i++) half(halves, 0);
  pthread_join(thread, 0);
  printf("%d %d\n", halves[0].total, halves[1].total);
  prints(&state);
  atexit(show);
  exits(&state);
}
