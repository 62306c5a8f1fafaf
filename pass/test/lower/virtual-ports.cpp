// Virtual calls are proved on the module that is planned, in which a port comes from other code.
// DEFINE: %{check} = rm-struct-check %s --link=before --checks=behaviour,optimised
// RUN: %{check} --top=on_port
// RUN: %{check} --top=on_port --hardware
// RUN: %{check} --top=through_port
// RUN: %{check} --top=returns_object
// RUN: %{check} --top=on_static --hardware
// RUN: %{check} --top=on_locals --strict --hardware

// Each call meets one of five hierarchies, whose functions all have one type and one slot.
// RUN: rm-struct-check %s --strict
// RUN: rm-struct-check %s --strict --cflags=-fno-rtti
#include <stdio.h>

template <int Level> struct Stage {
  int gain = Level + 2;
  virtual int run(int x) { return x * gain; }
};

template <int Level> static int chain(int x);

template <int Level> struct Nested : Stage<Level> {
  short bias = 1;
  int run(int x) override { return chain<Level - 1>(x + bias); }
};

template <int Level> static int chain(int x) {
  if constexpr (Level == 0) {
    return x;
  } else {
    Stage<Level> plain;
    Nested<Level> nested;
    Stage<Level> *stages[] = {&plain, &nested};
    return stages[0]->run(x) + stages[1]->run(x);
  }
}

struct Filter {
  int gain = 3;
  virtual int run(int x) { return x * gain; }
};
struct Offset : Filter {
  int run(int x) override { return x + gain; }
};
struct Holder { Filter *filter; int x; };
static Offset shared;

static int on_port(Filter &filter, int x) { return filter.run(x); }
static int through_port(Holder *holder) { return holder->filter->run(holder->x); }
static Offset returns_object(int gain) {
  Offset made;
  made.gain = gain;
  return made;
}
static int on_static(int x) { return static_cast<Filter &>(shared).run(x); }
static int on_locals(int x) { return chain<4>(x); }

int main(int argc, char **) {
  Filter plain;
  Offset offset = returns_object(argc + 4);
  Holder holder = {&offset, 7};
  shared.gain += argc;
  printf("%d %d %d ", on_port(plain, 14), on_port(offset, 14), through_port(&holder));
  printf("%d %d\n", on_static(argc), on_locals(argc));
}
