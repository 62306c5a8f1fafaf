// Each way in which a design states the extent of a port, and what states none.
// RUN: rm-struct %s --top=stated --hardware --strict --list 2>&1 | FileCheck %s
// RUN: rm-struct-check %s --top=stated --hardware --strict
// CHECK: warning: '#pragma HLS interface' is ignored: its depth is too small, as the kernel reaches element 3
// CHECK: function stated.flat(in i32 next[8], in i16 walked.a[6], in i8 walked.b[6], inout i32 burst[12],
// CHECK-SAME: out i32 guarded[16], inout i32 left[5], out i32 either[8], out i32 deep[24],
// CHECK-SAME: in i32 shallow[4], in i32 *single, out i32 job.rows.0[3], out i32 job.rows.1[3],
// CHECK-SAME: in i32 n)

// RUN: exits 1 rm-struct %s --top=open --hardware --strict --list 2>&1 | FileCheck %s --check-prefix=OPEN
// OPEN: function open.flat(out i32 by_count[], out i32 by_type[], out i32 before[],
#include <stdio.h>
#include <string.h>
#define DEPTH 12
struct Pair { short a; char b; };
struct Job { int *rows[2]; };

void stated(const int *next, const struct Pair *walked, int *burst, int *guarded, int *left,
            int *either, int *deep, const int *shallow, const int *single, struct Job *job, int n) {
#pragma HLS interface m_axi port=deep depth=2*DEPTH
#pragma HLS interface m_axi port=shallow depth=2
#pragma HLS interface ap_fifo port=single depth=9
#pragma HLS interface m_axi port=job->rows depth=3
  int sum = *single, line[8];
  for (int i = 0; i < 7; i++) sum += *(next + i + 1) - *(next + i);
  for (int i = 0; i < 6; i++, walked++) sum += walked->a * walked->b;
  for (int i = 0; i < 4; i++) sum += shallow[i];
  if (n > 2) {
    memcpy(line, burst + 4, sizeof line);
    burst[0] = line[n & 7];
  }
  for (int i = 0; i < 16; i++)
    if (i < n) guarded[i] = sum + i;
  for (int i = 0; i < 5; i++) {
    if (left[i] < 0) break;
    left[i] += sum;
  }
  if (n & 1) either[3] = 1; else either[7] = 2;
  for (int i = 0; i < n; i++) deep[i] = job->rows[i & 1][i % 3] = sum - i;
}

void open(int *by_count, int *by_type, int *before, int n, unsigned char at) {
  for (int i = 0; i < n; i++) by_count[i] = i;
  by_type[at] = before[-1] = before[2] = 1;
}

int main(void) {
  static int next[8] = {1, 5, 9, [7] = 4}, burst[12] = {[8] = 7}, guarded[16], left[5] = {1, 2, -1};
  static int either[8], deep[24], shallow[4] = {1, 2, 3, 4}, single = 5, rows[2][3];
  static struct Pair walked[6] = {{2, 3}, [5] = {4, 5}};
  struct Job job = {{rows[0], rows[1]}};
  stated(next, walked, burst, guarded, left, either, deep, shallow, &single, &job, 12);
  printf("%d %d %d %d %d %d %d\n", burst[0], guarded[11], left[1], left[3], either[7], deep[11], rows[1][2]);
}
