// An extent is known where the code states the last element that any call can reach.
// RUN: rm-struct -DKERNEL %s --top=counted --strict --list -o %t.ll | FileCheck %s
// RUN: clang -w %s %t.ll -o %t && exits 36 timeout 60 %t
// CHECK: function counted.flat(in i32 p.level[8], in i16 p.gain[8], out i32 result)

// A call need not get there, and the caller's array may then be shorter.
// RUN: rm-struct -DKERNEL %s --top=searched --strict --list | grep -F 'p.gain[8]'
// RUN: rm-struct -DKERNEL %s --top=guarded --strict --list -o %t.ll | grep -F 'p.level[8]'
// RUN: clang -w %s %t.ll -o %t && exits 36 timeout 60 %t

// A subscript that nothing bounds leaves it open.
// RUN: exits 2 rm-struct -DKERNEL %s --top=further --list 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: unknown extent; give --port=p=EXTENT
struct sample { int level; short gain; };
int counted(const struct sample *p), guarded(const struct sample *p, int n);
#ifdef KERNEL
static int total(const struct sample *p) {
  int sum = 0;
  for (int i = 0; i < 8; i++) sum += p[i].level + p[i].gain;
  return sum;
}
int counted(const struct sample *p) { return total(p); }
int guarded(const struct sample *p, int n) {
  int sum = 0;
  for (int i = 0; i < 8; i++)
    if (i < n) sum += p[i].level;
  return sum;
}
int searched(const struct sample *p) {
  for (int i = 0; i < 8; i++)
    if (p[i].gain == 0) return i;
  return -1;
}
int further(const struct sample *p, int n) { return total(p) + p[n].level; }
#else
int main(void) {
  struct sample all[8];
  for (int i = 0; i < 8; i++) all[i] = (struct sample){i, 1};
  const struct sample two[2] = {{5}, {-5}};
  return counted(all) + guarded(two, 2);
}
#endif
