// Before the optimiser has run, a member of an extern template may have a body that is only to be
// inlined. The library need not have it, as libstdc++ lacks std::allocator<char>::allocate.
// RUN: rm-struct-check %s -O2 --cflags='-Xclang -disable-llvm-passes' | grep '^match: .*status 5'

// Symbols that really are missing come in order, and alone.
// RUN: rm -rf %t && mkdir -p %t/own && (echo '#define MISSING' && cat %s) > %t/own/missing.cpp
// RUN: exits 2 rm-struct-check %t/own/missing.cpp 2>&1 | FileCheck %s
// RUN: exits 3 rm-struct-campaign run --out=%t/out --corpus=%t/own --seeds=1 2>&1 | FileCheck %s
// CHECK: Symbols not found: [ first, fourth, second, third ]{{$}}

template <typename T> struct Pair {
  T a, b;
  [[gnu::always_inline]] T sum() const { return a + b; }
};
extern template struct Pair<int>;

extern "C" int first(), second(), third(), fourth();

int main(int argc, char **) {
#ifdef MISSING
  return third() + first() + fourth() + second();
#endif
  return Pair<int>{argc, 4}.sum();
}
