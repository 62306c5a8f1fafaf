// An index that may leave its row does not become a position in the bits of one word.
// DEFINE: %{check} = rm-struct-check %s --hardware --link=before --checks=behaviour,optimised
// RUN: %{check} --top=append --aggregate=table
// RUN: %{check} --top=append --aggregate=table:byte -O2
// RUN: %{check} --top=from_end --aggregate=table
// RUN: %{check} --top=words --width=Wide
// RUN: %{check} --top=words --width=Wide -O2
// RUN: %{check} --top=cells --aggregate=rows -O1

// One that is shown to stay in its row costs no division.
// RUN: rm-struct %s --top=member --hardware --aggregate=table --strict --kernel-only -S -o - | not grep -E 'udiv|urem'
#include <stdio.h>
#include <string.h>
#define KERNEL __attribute__((noinline))

struct Record { int values[3]; short key; };
struct Row { short cells[3]; };
template <int W> struct Wide { unsigned long long words[W / 64]; };

KERNEL void append(Record table[4], const Record in[2], int used, int count) {
  memcpy(table + used, in, count * sizeof *in);
  memmove(table + used - 1, table + used, count * sizeof *in);
  memset(table + used + 2, 1, (count - 1) * sizeof *in);
}

KERNEL int from_end(Record table[4], int at, long back) {
  int *end = table[at].values + 3;
  return end[back]++;
}

KERNEL int member(Record table[4], int at, int which) {
  int sum = 0;
  for (int i = 0; i < 3; i++) sum += table[at].values[i];
  return sum + table[at].values[which & 1]++;
}

KERNEL void words(Wide<192> out[4], const Wide<192> in[2], int at, int count) {
  memcpy(out + at, in, count * sizeof *in);
  unsigned long long *all = (unsigned long long *)(out + at);
  for (int i = 0; i < 3 * count; i++) all[i] += i;
}

KERNEL void cells(Row rows[3], int at, int count) {
  short *all = (short *)(rows + at);
  for (int i = 0; i < count; i++) all[i] = i * i + 1;
}

int main(int argc, char **) {
  Record table[4] = {}, in[2] = {{{1, 2, 3}, 4}, {{5, 6, 7}, 8}};
  append(table, in, argc, argc + 1);
  printf("%d %d\n", from_end(table, argc, -argc), member(table, argc, 2));
  for (Record &r : table) printf("%d %d %d %d\n", r.values[0], r.values[1], r.values[2], r.key);
  Wide<192> out[4] = {}, wide[2] = {{{1, 2, 3}}, {{4, 5, 6}}};
  words(out, wide, argc, argc + 1);
  for (auto &w : out) printf("%llu %llu %llu\n", w.words[0], w.words[1], w.words[2]);
  Row rows[3] = {};
  cells(rows, argc, argc + 4);
  for (Row &r : rows) printf("%d %d %d\n", r.cells[0], r.cells[1], r.cells[2]);
}
