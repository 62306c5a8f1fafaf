// A kernel with virtual calls and a list on the heap meets the needs of hardware.

// RUN: rm-struct --top=kernel --hardware --strict --pool=16 %s -o %t.ll --list | FileCheck %s
// RUN: rm-struct-check --top=kernel --hardware --strict --pool=16 %s

#include <cstdio>
#include <cstdlib>

struct Sample { short left, right; };
struct Stage {
  int calls = 0;
  virtual Sample run(Sample s) = 0;
};
struct Gain : Stage {
  short factor;
  explicit Gain(short f) : factor(f) {}
  Sample run(Sample s) override { return ++calls, Sample{short(s.left * factor), s.right}; }
};
struct Delay : Stage {
  Sample line[3] = {};
  Sample run(Sample s) override {
    const Sample old = line[calls % 3];
    line[calls++ % 3] = s;
    return old;
  }
};
struct Peak { short level; Peak *next; };

// CHECK-DAG: split 'delay' in
// CHECK-DAG: .pool.level[16]
int kernel(Sample samples[8], int gain) {
  Gain louder(gain);
  Delay delay;
  Stage *chain[] = {&louder, &delay};
  Peak *peaks = nullptr;
  for (int i = 0; i < 8; i++) {
    for (Stage *stage : chain)
      samples[i] = stage->run(samples[i]);
    if (samples[i].left > 4)
      peaks = new Peak{samples[i].left, peaks};
  }
  int sum = 0;
  for (Peak *next; peaks; peaks = next) {
    sum = sum * 2 + peaks->level, next = peaks->next;
    delete peaks;
  }
  return sum;
}

int main() {
  Sample samples[8];
  for (short i = 0; i < 8; i++)
    samples[i] = {i, short(-i)};
  for (int round = 2; round < 8; round++)
    std::printf("%d\n", kernel(samples, round));
  std::printf("%d %d\n", samples[7].left, samples[7].right);
}
