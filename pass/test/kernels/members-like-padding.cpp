// Without debug info, `tag` has the type that clang gives to padding.
// DEFINE: %{check} = rm-struct-check %s --cflags=-g0
// RUN: %{check} --top=copy | FileCheck %s
// RUN: %{check} --top=copy --hardware | FileCheck %s
// RUN: %{check} --top=copy --hardware --aggregate=to | FileCheck %s
// RUN: %{check} --top=clear | FileCheck %s
// RUN: %{check} --top=store | FileCheck %s
// RUN: %{check} --top=fetch | FileCheck %s
// RUN: %{check} --top=fetch --hardware | FileCheck %s
// CHECK: match

// The only type that these name is that of a base class, and of one member of a union.
// RUN: %{check} --top=derived | FileCheck %s
// RUN: %{check} --top=either | FileCheck %s

// Padding that clang does not write out, and bytes that the kernel leaves alone, need no port.
// RUN: rm-struct %s --cflags=-g0 --top=plain --list -o %t | FileCheck %s --check-prefix=PLAIN
// PLAIN: function plain.flat(out i8 *to.0, out i32 *to.1, in i8 *from.0, in i32 *from.1)
// RUN: rm-struct %s --cflags=-g0 --top=count --list -o %t | FileCheck %s --check-prefix=COUNT
// COUNT: function count.flat(
// COUNT-NOT: pad
// COUNT-SAME: {{\)$}}
extern "C" int printf(const char *, ...);

struct Record {
  char kind = 1;
  char tag[3] = {2, 3, 4};
  int value = 5;
  char last = 6;
};

struct Base {
  int value = 1;
  char last = 2;
};
struct Derived : Base {
  char extra = 3;
};
struct Plain {
  char kind;
  int value;
};
union Either {
  Plain parts;
  long long whole;
};

extern "C" {
void derived(Derived *to, const Derived *from) {
  *to = *from;
  to->value = from->value + 1;
}
void either(Either *to) {
  to->parts.value = 1;
  to->whole = -1;
}
void plain(Plain *to, const Plain *from) {
  *to = *from;
  to->value = from->value;
}
void copy(Record *to, const Record *from) {
  to->value = from->value;
  *to = *from;
}
void clear(Record *to) {
  __builtin_memset((void *)to, 0, sizeof *to);
  to->value = 7;
}
void store(Record *to, Record from) {
  *to = from;
  to->value = 8;
}
Record fetch(const Record *from) {
  Record made = *from;
  made.value += from->value;
  return made;
}
void count(Record *to) { to->value++; }
}

static void show(const Record &r) { printf("%d %d %d %d\n", r.tag[0], r.tag[1], r.tag[2], r.value); }

int main() {
  Record a, b;
  a.tag[1] = 9;
  copy(&b, &a);
  show(b);
  clear(&b);
  show(b);
  store(&b, a);
  count(&b);
  show(b);
  show(fetch(&a));
  Derived c, d;
  c.extra = 4;
  derived(&d, &c);
  Either e = {};
  either(&e);
  printf("%d %lld\n", d.extra, e.whole);
}
