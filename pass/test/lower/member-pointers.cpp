// A call through a pointer to a member function is direct if the pointer is one of a few constants.

// RUN: rm-struct %s --strict -o %t.ll && not grep inttoptr %t.ll
// RUN: rm-struct-check %s && rm-struct-check %s -O2
// RUN: rm-struct %s --top=kernel --hardware --strict -o /dev/null
// RUN: rm-struct-check %s --top=kernel --hardware

// One that is virtual, or that is kept in a variable, leaves the object as it is.
// RUN: rm-struct %s -DUNKNOWN -o /dev/null --list 2> /dev/null | FileCheck %s
// RUN: rm-struct-check %s -DUNKNOWN
// CHECK-DAG: packed 'shape'
// CHECK-DAG: packed 'kept'

extern "C" int printf(const char *, ...);

struct Wide { long low, high; };
struct Counter {
  int total;
  short calls;
  void add(int n) { total += n, calls++; }
  void subtract(int n) { total -= n, calls++; }
  void clear(int) { total = 0; }
  Wide up() const { return {total, calls}; }
  Wide down() const { return {calls, total}; }
};
struct Label { char text[4]; };
struct Labelled : Label, Counter {};

using Step = void (Counter::*)(int);
static const Step steps[] = {&Counter::add, &Counter::subtract, &Counter::clear};
template <class Object, class Member> void apply(Object &object, Member member, int n) {
  if (member)
    (object.*member)(n);
}

static Counter counter;
static Labelled labelled;

int kernel(int n) {
  apply(counter, n & 1 ? &Counter::add : &Counter::subtract, n);
  (counter.*steps[n % 3])(n);
  Step local[] = {&Counter::subtract, &Counter::add};
  (counter.*local[n & 1])(3);
  apply(labelled, static_cast<void (Labelled::*)(int)>(&Counter::add), n);
  const Wide both = (counter.*(n & 2 ? &Counter::up : &Counter::down))();
  return both.low * 7 + both.high + labelled.total + labelled.text[0];
}

#ifdef UNKNOWN
struct Shape { int side = 2, area = 0; virtual void grow(int n) { area = side * n; } } shape;
Counter kept;
Step chosen = &Counter::add;
#endif

int main() {
  for (int n = 0; n < 8; n++)
    printf("%d\n", kernel(n));
#ifdef UNKNOWN
  apply(shape, &Shape::grow, 4);
  (kept.*chosen)(5);
  chosen = &Counter::clear;
  printf("%d %d\n", shape.area, kept.total);
#endif
}
