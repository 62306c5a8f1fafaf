// An initialiser is evaluated only if nothing that may run before it touches its variables.
// DEFINE: %{check} = rm-struct-check %s --hardware --link=before --checks=behaviour,optimised
// RUN: %{check} --top=namesake
// RUN: %{check} --top=bench_first -O2 --cflags=-fthreadsafe-statics
// RUN: %{check} --top=two_sites -O2
// RUN: %{check} --top=in_branch
// RUN: %{check} --top=again
// RUN: %{check} --top=tables
// RUN: rm-struct %s --top=tables --hardware --strict --kernel-only -S -o - | FileCheck %s --implicit-check-not=_ZGV
// CHECK-DAG: [i32 0, i32 1, i32 4, i32 9]
// CHECK-DAG: [i32 12, i32 22]

// Another file changes what an initialiser reads: in a call that this one makes, or before it starts.
// RUN: clang++ -DLIBRARY -w %s -c -o %t.library.o && rm-struct -DLIBRARY %s --top=scaled --hardware -o %t.ll
// RUN: clang -c -w %t.ll -o %t.flat.o && clang++ -DBENCH -c %s -o %t.bench.o
// RUN: clang++ %t.library.o %t.bench.o -o %t && %t > %t.expected
// RUN: clang++ %t.flat.o %t.bench.o -o %t && %t | diff %t.expected -
// RUN: clang++ %t.bench.o %t.library.o -o %t && %t > %t.expected
// RUN: clang++ %t.bench.o %t.flat.o -o %t && %t | diff %t.expected -
extern "C" int printf(const char *, ...);
void set_gain(int), set_bias(int);
bool load_settings();
int scaled(int);

#if defined(LIBRARY)
static int gain = 1, bias = 2;
void set_gain(int value) { gain = value; }
void set_bias(int value) { bias = value; }
static int offset = bias + 1;
bool loaded = load_settings();
static int scale = gain * 2;
int scaled(int x) { return x * scale + offset; }
#elif defined(BENCH)
bool load_settings() { return set_gain(5), true; }
bool early = (set_bias(40), true);
int main() { printf("%d\n", scaled(10)); }
#else
static int next_id() { static int id = 0; return ++id; }
int namesake(int x) { static int id = next_id(); return x + id; }

static int first(int value) { static int seen = value; return seen; }
__attribute__((noinline)) int bench_first(int x) { return first(10) + x; }

static inline __attribute__((always_inline)) int once(int value) { static int seen = value; return seen; }
__attribute__((noinline)) int two_sites(int x) { return x & 1 ? once(3) * x : once(4) - x; }

int in_branch(int x) {
  static int calls;
  const int before = calls;
  static int ticket = ++calls;
  return x + 10 * before + ticket;
}

static int turns;
static void turn() { turns += 2; }
__attribute__((constructor)) static void begin() { turn(); }
int again(int x) { return x + turns; }

struct Tap {
  int value;
  Tap(int given) : value(given + 2) {}
};
static int squares[4];
static const bool filled = [] {
  for (int i = 0; i < 4; i++) squares[i] = i * i;
  return true;
}();
int tables(int x) {
  static const Tap taps[] = {10, 20};
  auto tap = [](int i) { return taps[i & 1].value; };
  return tap(x) + squares[x & 3];
}

int main(int argc, char **) {
  next_id(), next_id(), first(argc), begin();
  for (int x = 0; x < 2; x++) {
    printf("%d %d %d", namesake(x), bench_first(x), two_sites(argc + x));
    printf(" %d %d %d\n", in_branch(x), again(x), tables(x + 2));
  }
}
#endif
