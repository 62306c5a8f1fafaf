// Pointers that a port holds: behind a pointer, by value in memory, and alone in their struct.
// RUN: rm-struct %s --top=run --port=job.in=4 --port=job.out=4 --port=wide=2 --port=only.at=2 \
// RUN:   --strict --list -o %t.ll | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.ll
// CHECK: function run.flat(in i16 job.in.re[4], in i32 job.in.im[4], out i16 job.out.re[4], out i32 job.out.im[4],
// CHECK-SAME: inout i32 *job.count, in i32 wide.a.im[2],
// CHECK-SAME: out i32 wide.b.im[2], out i32 wide.total[2], inout i16 only.at.re[2])

// Without an extent the structs keep their layout, which is reported.
// RUN: exits 1 rm-struct %s --top=run --strict --list 2>&1 | FileCheck %s --check-prefix=PACKED
// RUN: rm-struct %s --top=run --port=job.out=4 -o %t.ll && rm-struct-check %s --flattened=%t.ll
// PACKED: 'job.in' in 'run' is packed: {{.*}} [held-pointer]
// PACKED: 'wide.a' in 'run' is packed: {{.*}} [held-pointer]
// PACKED: 'only.at' in 'run' is packed: {{.*}} [held-pointer]

// RUN: exits 2 rm-struct %s --top=advance --port=job.in=4 --list 2>&1 | FileCheck %s --check-prefix=MOVED
// MOVED: --port=job.in cannot apply: the kernel may change that pointer
// RUN: exits 2 rm-struct %s --top=run --port=job=65 --port=job.in=4 --list 2>&1 | FileCheck %s --check-prefix=ARRAY
// ARRAY: --port=job.in cannot apply: 'job' is an array of more than 64
// RUN: exits 2 rm-struct %s --top=run --port=job.on=4 --list 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: the candidates are job, job.in, job.out, only, only.at, wide, wide.a, wide.b, wide.total
int printf(const char *, ...);
struct sample { short re; int im; };
struct job { const struct sample *in; struct sample *out; int count; };
struct wide { const struct sample *a; struct sample *b; int *total; };
struct only { struct sample *at; };

void run(struct job *job, struct wide wide, const struct only *only) {
  for (int i = 0; i < job->count; i++)
    job->out[i] = (struct sample){job->in[i].im, job->in[i].re};
  job->count++;
  wide.b[1].im = wide.total[1] = wide.a[1].im;
  only->at[1].re += 5;
}
int advance(struct job *job) { return job->in++->im; }

int main(void) {
  static const struct sample in[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}}, a[2] = {{9, 10}, {11, 12}};
  static struct sample out[4], b[2], at[2];
  static const struct only only = {at};
  int total[2] = {0};
  struct job job = {in, out, 3};
  run(&job, (struct wide){a, b, total}, &only);
  printf("%d %d %d %d %d %d %d\n", out[2].re, out[2].im, job.count, b[1].im, total[1], at[1].re, job.in == in);
}
