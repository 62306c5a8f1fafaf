// Memory that is a struct only inside a callback is in the report, once for each type.
// RUN: exits 1 rm-struct %s --strict -o %t.ll 2>&1 | FileCheck %s --implicit-check-not=error:
// CHECK-DAG: error: 'struct Task' in 'work' is packed: {{.*}} [unknown-origin]
// CHECK-DAG: error: 'direct' in 'main' is packed:
#include <pthread.h>
#include <stdlib.h>

struct Job {
  int id, cost;
};

struct Task {
  long due;
  short cost;
};

void subscribe(int (*)(struct Job *, ...));

static void *work(void *block) {
  struct Task *task = block;
  task->cost = 1;
  return 0;
}

static int on_event(struct Job *event, ...) { return event->cost; }

int main(void) {
  pthread_t threads[4];
  void *started = malloc(sizeof(struct Task));
  pthread_create(&threads[0], 0, work, started);
  subscribe(on_event);
  struct Job direct = {1, 2};
  return on_event(&direct);
}
