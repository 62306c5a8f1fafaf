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

// The tail is padding for certain, and bytes that the kernel leaves alone need no port.
// RUN: rm-struct %s --cflags=-g0 --top=clear --list -o %t | FileCheck %s --check-prefix=CLEAR
// CLEAR: function clear.flat(out i8 *to.0, out i8 to.pad1[3], out i32 *to.2, out i8 *to.3)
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

extern "C" {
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
}
