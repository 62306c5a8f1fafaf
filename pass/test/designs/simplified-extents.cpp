// Constants that give an extent only once helpers are inlined and loops are simplified.
// RUN: rm-struct %s --top=kernel --hardware --strict --list | FileCheck %s
// RUN: rm-struct-check %s --top=kernel --hardware --strict
// RUN: rm-struct-check %s --top=kernel --strict
// CHECK: function kernel.flat(out i16 walked.a[32], out i8 walked.b[32], out i32 numbered[24],
// CHECK-SAME: in i32 counted[20], in i32 passed[12], out i32 limited[10], out i32 framed[42], in i32 n)

// The count of a class is no more than its type allows, which states no size.
// RUN: exits 1 rm-struct %s --top=open --hardware --strict --list | FileCheck %s --check-prefix=OPEN
// OPEN: function open.flat(out i32 out[],
extern "C" int printf(const char *, ...);
struct Pair { short a; char b; };
struct Counter {
  unsigned char bits;
  operator int() const { return bits; }
  void operator++() { bits = (bits + 1) & 31; }
};

static int total(const int *from, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += from[i];
  return sum;
}

void kernel(Pair *walked, int *numbered, const int *counted, const int *passed, int *limited,
            int *framed, int n) {
  int sum = total(passed, 12), next = 0;
  for (Counter i = {0}; i < 20; ++i) sum += counted[i];
  for (int r = 0; r < 6; r++) {
    for (int c = 0; c < 2; c++) *framed++ = -1;
    for (int c = 0; c < 5; c++) *framed++ = sum + c;
  }
  for (int r = 0; r < 4; r++)
    for (int c = 0; c < 8; c++) *walked++ = {short(sum + r), char(c)};
  for (int r = 0; r < 4; r++)
    for (int c = 0; c < 6; c++) numbered[next++] = r * c;
  for (int i = 0; i < n && i < 10; i++) limited[i] = sum;
}

void open(int *out, Counter n) {
  for (Counter i = {0}; i < n; ++i) out[i] = i;
}

int main() {
  static Pair walked[32];
  static int numbered[24], counted[20], passed[12], limited[10], framed[42];
  counted[19] = 1, passed[11] = 20;
  kernel(walked, numbered, counted, passed, limited, framed, 40);
  printf("%d %d %d %d %d\n", framed[41], walked[31].a, walked[31].b, numbered[23], limited[9]);
}
