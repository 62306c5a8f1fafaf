// The simulation calls the member that the source does, and what FIFOs could not do is refused.
// DEFINE: %{flags} = %s --hardware --stream=Fifo
// DEFINE: %{check} = rm-struct-check %{flags} --link=before --checks=behaviour,optimised
// DEFINE: %{refused} = exits 2 rm-struct %{flags} -o %t.ll
// RUN: %{check} --top=picky --strict
// RUN: %{check} --top=picky --aggregate=out
// RUN: rm-struct %{flags} --top=picky --strict --kernel-only -S -o - | not grep rm_struct.stream
// RUN: %{check} --top=late --strict
// RUN: rm-struct %{flags} --top=late --strict --kernel-only -S -o - | not grep -E '_ZGV|rm_struct.stream'

// RUN: %{refused} --top=counted 2>&1 | grep "its members share the variable 'moved' with the kernel"
// RUN: %{check} --top=pairs --strict
// RUN: %{refused} --top=aged 2>&1 | grep "'Aging::operator=(Aging const&)' may do something else"
// RUN: %{refused} --top=keyed 2>&1 | grep "'Keyed::operator=(Keyed const&)' may do something else"

// RUN: %{refused} --top=by_constructor --kernel-only 2>&1 | grep "'primed' may start with elements"
// RUN: %{refused} --top=by_start --kernel-only 2>&1 | grep "'written' may start with elements"
// RUN: %{refused} --top=by_constant --kernel-only 2>&1 | grep "'constant' may start with elements"
// RUN: %{refused} --top=by_default --kernel-only 2>&1 | grep "one that the kernel constructs may start with"
// RUN: rm-struct %{flags} --top=starts_empty --strict --kernel-only -o %t.ll

// A class that copies bytes carries the padding too. One that assigns does not.
// RUN: %{check} --stream=Bytes --top=raw --strict
// RUN: %{check} --stream=Bytes --top=raw --aggregate=bytes
// RUN: rm-struct %{flags} --stream=Bytes --top=raw --list | grep -F 'fifo i5 bytes.bits.spare,'
// RUN: rm-struct %{flags} --top=picky --list | not grep -E 'spare|pad'
// RUN: exits 3 rm-struct-check %{flags} --stream=Bytes --top=clearing --link=before 2>&1 | grep -F '[stream-refused]'
#include <cstdio>
#include <cstring>
#include <utility>

static int moved;

template <class T, int Kind = 0> struct Fifo {
  T slots[3] = {};
  int head = 0, tail = Kind == 2, room = 3;
  Fifo() { if (Kind == 3) std::puts("constructed"); }
  Fifo(int count, T value) { while (count--) write(value); }
  constexpr Fifo(T only, bool, bool) : slots{only}, tail(1) {}
  bool empty() const { return head == tail; }
  bool full() const { return tail - head == room; }
  T read() { if constexpr (Kind == 1) moved++; return slots[head++ % 3]; }
  T pop() { return slots[--tail % 3]; }
  void write(const T &v) { slots[tail++ % 3] = v; }
  bool write_nb(const T &v) { return tail - head < room && v.key != 1 && (write(v), true); }
};

struct Item { int key; short wide[21]; };
int picky(Fifo<Item> &out) {
  int sent = 0;
  for (int i = 0; i < 6; i++) sent = 2 * sent + out.write_nb({i, {short(i + 1)}});
  return 100 * sent + 10 * out.pop().wide[0] + out.read().key;
}

int late(int x) {
  static Fifo<int, 3> delay;
  delay.write(x);
  return delay.empty() ? 0 : delay.read();
}

int counted(Fifo<int, 1> &in) { return in.read() + moved; }

struct Both {
  std::pair<bool, float> first;
  short rest[20];
  Both() = default;
  Both(const Both &other) : first(other.first) { *this = other; }
  Both &operator=(const Both &other) {
    if (this == &other) return *this;
    first = other.first;
    for (int i = 0; i < 20; i++) rest[i] = other.rest[i];
    return *this;
  }
  ~Both() {}
};
void pairs(Fifo<Both> &both) { Both b = both.read(); b.rest[19] += b.first.first; both.write(b); }

struct Aging { int age; Aging &operator=(const Aging &o) { return age = o.age + 1, *this; } };
void aged(Fifo<Aging> &out) { out.write({1}); }
struct Keyed { int key, value; Keyed &operator=(const Keyed &o) { return value = o.value, *this; } };
void keyed(Fifo<Keyed> &out) { out.write({1, 2}); }

static Fifo<int> primed(1, 7), written, constant(7, true, true), lanes[2];
static const bool started = (written.write(7), true);
int by_constructor() { return primed.read(); }
int by_start() { return written.read(); }
int by_constant() { return constant.read(); }
int by_default() { Fifo<int, 2> own; return own.read(); }
int starts_empty(int x) {
  Fifo<int> own;
  own.write(x);
  lanes[x & 1].write(own.read());
  return lanes[0].empty();
}

struct Sparse { unsigned char bits : 3; int value; };
struct Bytes {
  unsigned char held[sizeof(Sparse)];
  void read(Sparse &v) { std::memcpy(&v, held, sizeof v); }
  void write(const Sparse &v) { std::memcpy(held, &v, sizeof v); }
  bool read_nb(Sparse &v) { return v = {}, false; }
};
void raw(Bytes &bytes) { Sparse v; bytes.read(v); v.value++; bytes.write(v); }
int clearing(Bytes &bytes) { Sparse v = {1, 2}; bytes.read_nb(v); return v.value; }

int main() {
  Bytes bytes = {{0xff, 2, 3, 4, 5}};
  raw(bytes);
  std::printf("%d %d %d %d\n", bytes.held[0], bytes.held[2], bytes.held[4], clearing(bytes));
  Fifo<Item> items;
  std::printf("%d\n", picky(items));
  std::printf("%d\n", late(1) + late(2));
  Fifo<Both> both;
  Both one = {};
  one.first = {true, 1.5f};
  both.write(one);
  pairs(both);
  one = both.read();
  std::printf("%g %d\n", one.first.second, one.rest[19]);
}
