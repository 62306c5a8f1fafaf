// A helper that the source marks noinline stays, and takes and returns scalars as values. Calls for
// memories of one type share it. Choices of pointers, and copies, become subscripts.
// RUN: rm-struct %s --top=kernel --hardware --strict --kernel-only --list -o %t.ll | FileCheck %s
// RUN: unfit %t.ll && grep -c '^define' %t.ll | grep -x 5
// RUN: rm-struct-check %s --top=kernel --hardware --strict
// RUN: rm-struct-check %s --top=kernel --hardware -O2 --link=before
// RUN: rm-struct-check %s --top=kernel --hardware --aggregate=cells --aggregate=front:byte --aggregate=seed --link=before
// CHECK:     function kernel.flat(inout i5 cells.level[4][3], inout i1 cells.on[4][3], inout i16 cells.taps[4][3][2], inout i32 words[8], in i5 seed.level, in i1 seed.on, in i16 seed.taps.0, in i16 seed.taps.1, out i32 result)
// CHECK-DAG: function divide(in i32 by, in i32 {{[^,]*}}, out i64 result)
// CHECK-DAG: function total(in i32 count, in i32 {{[a-z]*}}[8], out i32 result)
// CHECK-DAG: function raise(in i64 row{{.*}}.index, {{.*}} inout i5 cells.level[4][3]
int printf(const char *, ...);
void *memmove(void *, const void *, unsigned long);
struct cell { unsigned level : 5; _Bool on; short taps[2]; };
struct division { int quotient, rest; };

__attribute__((noinline)) static void divide(struct division *d, int by) {
  d->rest = d->quotient % by;
  d->quotient /= by;
}
__attribute__((noinline)) static int total(const int *all, int count) {
  int sum = 0;
  for (const int *at = all; at != all + count; at++) sum += *at;
  return sum;
}
__attribute__((noinline)) static void raise(struct cell *row) {
  for (int i = 0; i < 3; i++) row[i].level += row[i].taps[i & 1];
}
__attribute__((noinline)) static int steps(int n) { return n < 2 ? n : steps(n - 1) + steps(n - 2); }

int kernel(struct cell cells[4][3], int words[8], struct cell seed) {
  struct cell front[3] = {{1, 1, {2, 3}}, {4, 0, {5, 6}}, seed}, back[3];
  struct cell *from = front, *to = back;
  int copy[8];
  for (int r = 0; r < 4; r++) {
    raise(cells[r]);
    for (int c = 0; c < 3; c++) {
      to[c] = cells[r][c];
      cells[r][c] = from[2 - c];
    }
    struct cell *swap = from;
    from = to, to = swap;
  }
  memmove(words + 1, words, (seed.level & 7) * sizeof(int));
  memmove(copy, words, sizeof copy);
  ((char *)copy)[seed.level] ^= 1;
  struct division d = {total(words, 8) + total(copy, seed.level)};
  divide(&d, 7);
  return d.quotient * 10 + d.rest + steps(seed.level) + (int)(&words[seed.level] - words);
}

int main(void) {
  struct cell cells[4][3];
  int words[8];
  for (int i = 0; i < 12; i++) cells[i / 3][i % 3] = (struct cell){i * 3, i & 1, {i, -i}}, words[i % 8] = i * i;
  printf("%d\n", kernel(cells, words, (struct cell){6, 1, {7, 8}}));
  for (int i = 0; i < 12; i++) {
    struct cell c = cells[i / 3][i % 3];
    printf("%d %d %d %d %d\n", c.level, c.on, c.taps[0], c.taps[1], words[i % 8]);
  }
}
