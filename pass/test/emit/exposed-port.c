// The adapter must not copy a port that other code sees: each thread would wait at its own barrier.
// RUN: rm-struct-check %s --top=kernel --emit=c --timeout=2 | FileCheck %s
// CHECK: match: same
int pthread_barrier_init(void *, const void *, unsigned);
int pthread_barrier_wait(void *);
int pthread_create(unsigned long *, const void *, void *(*)(void *), void *);
int pthread_join(unsigned long, void **);

long barrier[8];

void kernel(void) { pthread_barrier_wait(barrier); }

static void *other(void *unused) {
  kernel();
  return unused;
}

int main(void) {
  unsigned long thread;
  pthread_barrier_init(barrier, 0, 2);
  pthread_create(&thread, 0, other, 0);
  kernel();
  return pthread_join(thread, 0);
}
