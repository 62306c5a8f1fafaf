// A request that no allocator can grant fails, though the only piece that is used would be small.
//
// RUN: rm-struct --strict %s -o %t.ll
// RUN: for level in -O0 -O2; do \
// RUN:   clang++ -w $level %t.ll -o %t && %t | FileCheck %s --match-full-lines || exit; \
// RUN: done

// CHECK-COUNT-7: 0
// CHECK-NEXT: thrown
#include <cstdio>
#include <cstdlib>
#include <new>
struct Frame { char tag; char unused[(1ul << 40) - 1]; };
static void show(Frame *frames, int at) {
  if (frames) *(volatile char *)&frames[at].tag = 1;
  std::printf("%d\n", frames != nullptr);
}
int main(int argc, char **) {
  const size_t one = argc;
  show((Frame *)std::calloc(one << 25, sizeof(Frame)), argc);
  show((Frame *)std::calloc(sizeof(Frame), one << 23), argc);
  show((Frame *)std::calloc(1ul << 25, sizeof(Frame)), argc);
  show((Frame *)std::malloc((one << 23) * sizeof(Frame)), argc);
  show((Frame *)std::malloc((one << 15) * sizeof(Frame)), argc);
  show((Frame *)std::realloc(nullptr, -one), argc);
  show(new (std::nothrow) Frame[one << 25], argc);
  try {
    show(new Frame[one << 23], argc);
  } catch (const std::bad_alloc &) {
    std::puts("thrown");
  }
}
