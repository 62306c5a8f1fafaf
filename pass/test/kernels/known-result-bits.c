// An optimised caller may rely on what the bits between the fields of a result hold, so the wrapper
// gives them as the kernel did, though they have no port.
// RUN: rm-struct-check %s -O2 --top=cleared --hardware | FileCheck %s
// RUN: rm-struct-check %s -O2 --top=filled | FileCheck %s
// RUN: rm-struct-check %s -O2 --top=filled --hardware | FileCheck %s
// RUN: rm-struct-check %s -O2 --top=filled_pair | FileCheck %s
// CHECK: match
// RUN: rm-struct %s -O2 --top=filled --hardware --list -o %t | FileCheck %s --check-prefix=PORTS
// PORTS: function filled.flat(in i32 k, out i32 *result.count, out i4 *result.kind)
// RUN: rm-struct %s -O2 --top=varied -o %t.ll && FileCheck %s --check-prefix=RANGE < %t.ll
// RANGE: define dso_local i64 @varied(
int printf(const char *, ...);

struct Small {
  int count;
  unsigned kind : 4;
};
struct Pair {
  long wide;
  int count;
  unsigned char kind;
};

__attribute__((noinline)) struct Small cleared(int k) {
  struct Small made = {78, 7};
  made.kind = k;
  return made;
}

__attribute__((noinline)) struct Small filled(int k) {
  struct Small made;
  __builtin_memset(&made, 0x31, sizeof made);
  made.count = k * 3;
  made.kind = k;
  return made;
}

__attribute__((noinline)) struct Pair filled_pair(int k) {
  struct Pair made;
  __builtin_memset(&made, 0xff, sizeof made);
  made.wide = k;
  made.count = k * 3;
  made.kind = k | 128;
  return made;
}

__attribute__((noinline)) struct Small varied(int k) {
  struct Small made;
  __builtin_memset(&made, (k & 15) + 1, sizeof made);
  made.count = k * 3;
  return made;
}

int main(int argc, char **argv) {
  const struct Small a = cleared(argc), b = filled(argc), d = varied(argc);
  const struct Pair c = filled_pair(argc);
  printf("%d %d %d %d ", a.count, a.kind, b.count, b.kind);
  printf("%d %d %d %d\n", c.count, (signed char)c.kind, d.count, d.kind);
  unsigned long long words[3];
  __builtin_memcpy(words, &b, 8);
  __builtin_memcpy(words + 1, &c, 16);
  printf("%llx %llx\n", words[0], words[2]);
}
