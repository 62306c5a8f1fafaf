// A port that outside code may look at is the caller's own memory in the simulation, and no copy.
//
// RUN: for dialect in c vitis; do \
// RUN:   rm-struct-check %s --top=kernel --emit=$dialect --link=before | grep ^match || exit; \
// RUN: done
int pthread_spin_trylock(int *);

int kernel(int first[1], int second[1]) {
  const int taken = pthread_spin_trylock(first);
  return taken + 2 * !pthread_spin_trylock(second);
}

int pthread_spin_init(int *, int);

int main(void) {
  int lock[1];
  pthread_spin_init(lock, 0);
  return kernel(lock, lock);
}
