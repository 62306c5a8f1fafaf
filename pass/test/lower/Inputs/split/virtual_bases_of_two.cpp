// Two bases with virtual functions, objects as members and in arrays, a base that calls its own
// virtual functions, and deletion through the second base.
#include <cstdio>
static int alive;
struct Source {
  int produced = 0;
  Source() { alive++; }
  virtual ~Source();
  virtual int next() = 0;
  int twice() { return next() + next(); }
};
Source::~Source() { alive--; }
struct Sink {
  long taken = 0;
  virtual ~Sink() { alive += int(taken % 2); }
  virtual void put(int value) { taken += value; }
};
struct Counter : Source {
  short step;
  explicit Counter(short s);
  int next() override { return produced += step; }
};
Counter::Counter(short s) : step(s) {}
struct Fifo : Source, Sink {
  int cells[4] = {};
  unsigned head = 0, tail = 0;
  void put(int value) override { Sink::put(value), cells[tail++ % 4] = value; }
  int next() override { return produced++, cells[head++ % 4]; }
};
struct Board { Counter slow{1}; Fifo queues[2]; Counter fast{7}; };
static Counter shared(3);
int main(int argc, char **) {
  {
    Board board;
    Fifo *spare = new Fifo;
    Source *sources[] = {&board.slow, &board.fast, &shared, &board.queues[1], spare};
    Sink plain, *sinks[] = {&board.queues[1], spare, &plain};
    for (int round = 0; round < 3; round++)
      for (int i = 0; i < 5; i++) {
        const int value = sources[i]->twice();
        sinks[(i + round) % 3]->put(value);
        std::printf("%d ", value);
      }
    std::printf("%ld %ld %d\n", plain.taken, spare->taken, alive);
    delete sinks[argc];
  }
  std::printf("%d\n", alive);
}
