// Optimised IR without debug info names the struct, but not the rows that the extent counts.
// RUN: clang -O1 -g0 -fno-discard-value-names -S -emit-llvm %s -o %t.ll
// RUN: rm-struct %t.ll --top=at_end --port=out=6 -o %t 2>&1 | FileCheck %s --check-prefix=PACKED
// RUN: rm-struct %t.ll --top=in_range --port=out=6 -o %t 2>&1 | FileCheck %s --check-prefix=PACKED
// PACKED: 'out' {{.*}} is packed: {{.*}} [unknown-layout]
// RUN: rm-struct-check %t.ll --top=at_end --port=out=6 | FileCheck %s
// RUN: rm-struct-check %t.ll --top=in_range --port=out=6 | FileCheck %s
// CHECK: match

// An address that only marks the end refutes nothing.
// RUN: rm-struct %t.ll --top=to_end --port=out=4 --strict --list -o %t | FileCheck %s --check-prefix=SPLIT
// SPLIT: function to_end.flat({{.*}} out.1[4]
int printf(const char *, ...);

struct Pair {
  short first;
  int second;
};

#define NOINLINE __attribute__((noinline))

static NOINLINE void set(struct Pair *to) { to->second++; }
static NOINLINE void set_next(struct Pair *to) { set(to), set(to); }
static NOINLINE void set_all(struct Pair *to, struct Pair *end) {
  for (; to != end; to++)
    set(to);
}

// So many addresses meet in the helper that their range is lost.
#define SET_SIX(set) \
  set(out[0]), set(out[0] + 1), set(out[1]), set(out[1] + 1), set(out[2]), set(out[2] + 1)

NOINLINE void at_end(struct Pair out[6][2], unsigned k) {
  SET_SIX(set_next);
  set_next(&out[0][k % 2]);
  set_next(&out[3][0]);
}

NOINLINE void in_range(struct Pair out[6][2], unsigned k) {
  SET_SIX(set);
  set((struct Pair *)out + k % 8);
}

NOINLINE void to_end(struct Pair out[4], unsigned k) { set_all(out + k % 2, out + 4); }

int main(void) {
  static struct Pair rows[6][2];
  at_end(rows, 1);
  in_range(rows, 7);
  to_end(rows[0], 1);
  printf("%d %d\n", rows[3][0].second, rows[3][1].second);
}
