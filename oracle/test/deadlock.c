// A deadlock uses no processor time, and is seen long before the limit of wall time.
// RUN: exits 3 timeout 100 rm-struct-check %s --timeout=20 | FileCheck %s
// CHECK: inconclusive: the original runs out of time
// RUN: rm-struct-check %s --timeout=20 --checks=behaviour --link=before -DWAKES
#include <pthread.h>
#include <unistd.h>

static struct { int rounds; char seen; } state;
static pthread_barrier_t both;

static void *work(void *unused) {
#ifdef WAKES
  sleep(3);
#else
  pthread_barrier_wait(&both);
#endif
  pthread_barrier_wait(&both);
  return unused;
}

int main(void) {
  pthread_t other;
  pthread_barrier_init(&both, 0, 2);
  pthread_create(&other, 0, work, 0);
  pthread_barrier_wait(&both);
  pthread_join(other, 0);
  return state.rounds;
}
