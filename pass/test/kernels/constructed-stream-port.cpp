// Hardware cannot construct a FIFO that belongs to its caller.
// RUN: exits 2 rm-struct %s --top=Job::Job --hardware --stream=Fifo -o %t.ll 2>&1 | FileCheck %s
// CHECK: 'this.samples' is a field of a port, and does not become FIFOs; {{.*}} do not construct it
// RUN: rm-struct-check %s --top=Job::Job --stream=Fifo
#include <cstdio>

struct Item { int a; short b; };

template <class T> class Fifo {
  T slot[4];
  unsigned head = 0, tail = 0;

public:
  void write(const T &value) { slot[tail++ % 4] = value; }
  T read() { return slot[head++ % 4]; }
};

struct Job {
  Fifo<Item> samples;
  unsigned gain;
  Job() : gain(3) {}
};

int main() {
  Job job;
  job.samples.write({1, 2});
  printf("%u\n", job.samples.read().b + job.gain);
}
