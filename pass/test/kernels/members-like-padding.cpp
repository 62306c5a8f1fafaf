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
// RUN: %{check} --top=assign | FileCheck %s
// RUN: %{check} --top=assign --hardware | FileCheck %s
// RUN: %{check} --top=assign_all | FileCheck %s
// RUN: %{check} --top=assign_row --port=to=1 --port=from=1 | FileCheck %s
// RUN: rm-struct-check %s --top=assign | FileCheck %s

// Padding needs no port if debug info shows that it is padding, or if the kernel leaves it alone.
// RUN: rm-struct %s --top=plain --list -o %t | FileCheck %s --check-prefix=PLAIN
// PLAIN: function plain.flat(out i8 to.{{[a-z]+}}[4], out i32 to.{{[a-z]+}}[4], in i8 from.{{[a-z]+}}[4], in i32 from.{{[a-z]+}}[4])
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
union Row {
  Plain parts[2];
  long long whole[2];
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
  for (int i = 0; i < 4; ++i)
    to[i] = from[i];
}
void assign(Either *to, const Either *from) {
  *to = *from;
  to->parts.value = from->parts.value;
}
void assign_all(Either *to, const Either *from) {
  for (int i = 0; i < 2; ++i) {
    to[i] = from[i];
    to[i].parts.value = from[i].parts.value;
  }
}
void assign_row(Row *to, const Row *from) {
  *to = *from;
  for (int i = 0; i < 2; ++i)
    to->parts[i].value = from->parts[i].value;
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
  Either one = {}, two[2] = {}, source[2] = {e, e};
  Row row = {}, full = {.whole = {-1, -1}};
  assign(&one, &e);
  assign_all(two, source);
  assign_row(&row, &full);
  printf("%lld %lld %lld\n", one.whole, two[1].whole, row.whole[1]);
}
