// Elements that members take and return by value, in the registers of each target.
// RUN: rm-struct-check %s --top=kernel --hardware --stream=Fifo --strict --link=before --checks=behaviour,optimised

// Other targets do not run here, so the kernel writes constants and their FIFOs are read off.
// DEFINE: %{on} = rm-struct %s -DCONSTANTS --top=constants --hardware --stream=Fifo --strict --kernel-only -S -o -
// RUN: %{on} | FileCheck %s
// RUN: %{on} --cflags=--target=aarch64 | FileCheck %s
// RUN: %{on} --cflags=--target=aarch64_be | FileCheck %s
// RUN: %{on} --cflags='--target=riscv32 -march=rv32gc -mabi=ilp32d' | FileCheck %s
// RUN: %{on} --cflags='--target=riscv64 -march=rv64gc -mabi=lp64d' | FileCheck %s
// RUN: %{on} --cflags=--target=i386 | FileCheck %s
// RUN: %{on} --cflags=--target=powerpc64 | FileCheck %s
// RUN: %{on} --cflags=--target=wasm32 | FileCheck %s
// CHECK: write.double(ptr %a, double 1.000000e+00)
// CHECK: write.i16(ptr %b.low, i16 2)
// CHECK: write.i32(ptr %b.high, i32 3)
// CHECK: write.float(ptr %c.x, float 4.000000e+00)
// CHECK: write.double(ptr %c.y, double 5.000000e+00)
// CHECK: write.i8(ptr %d.code, i8 6)
// CHECK: write.float(ptr %d.value, float 7.000000e+00)
// CHECK: write.i3(ptr %e.bits, i3 2)
// CHECK: write.i9(ptr %e.more, i9 9)
// CHECK: write.float(ptr %f.x, float 1.000000e+01)
// CHECK: write.float(ptr %f.y, float 1.100000e+01)
extern "C" int printf(const char *, ...);

struct Tag {};
struct A { Tag tag; double value; };
struct B { Tag tag; alignas(8) short low; int high; };
struct C { Tag tag; float x; double y; };
struct __attribute__((packed)) D { char code; float value; };
struct E { Tag tag; alignas(8) unsigned char first[0]; unsigned bits : 3, more : 9; };
struct F { Tag tag; alignas(8) float x; float y; };

template <class T> struct Fifo {
  T held;
  T read() { return held; }
  void write(T value) { held = value; }
};

#ifdef CONSTANTS
void constants(Fifo<A> &a, Fifo<B> &b, Fifo<C> &c, Fifo<D> &d, Fifo<E> &e, Fifo<F> &f) {
  a.write({{}, 1}), b.write({{}, 2, 3}), c.write({{}, 4, 5}), d.write({6, 7});
  e.write({{}, {}, 2, 9}), f.write({{}, 10, 11});
}
#else
template <class T, class Change> void update(Fifo<T> &fifo, Change change) {
  T value = fifo.read();
  change(value);
  fifo.write(value);
}

void kernel(Fifo<A> &a, Fifo<B> &b, Fifo<C> &c, Fifo<D> &d, Fifo<E> &e, Fifo<F> &f) {
  update(a, [](A &v) { v.value *= 2; });
  update(b, [](B &v) { v.low += v.high; });
  update(c, [](C &v) { v.y += v.x; });
  update(d, [](D &v) { v.value += v.code; });
  update(e, [](E &v) { v.more += v.bits; });
  update(f, [](F &v) { v.x -= v.y; });
}

int main() {
  Fifo<A> a = {{{}, 1}};
  Fifo<B> b = {{{}, 2, 3}};
  Fifo<C> c = {{{}, 4, 5}};
  Fifo<D> d = {{6, 7}};
  Fifo<E> e = {{{}, {}, 2, 9}};
  Fifo<F> f = {{{}, 10, 11}};
  kernel(a, b, c, d, e, f);
  printf("%g %d %g %g %d %g\n", a.held.value, b.held.low, c.held.y, d.held.value, e.held.more, f.held.x);
}
#endif
