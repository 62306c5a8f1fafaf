// The wrapper keeps the old ABI and copies back only the fields that the kernel writes. The top
// function keeps every port, and --strict covers only what it reaches.

// RUN: rm-struct --strict --top=shade --port=pixels=3 %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: clang -w -DBENCH %s %t.ll -o %t
// RUN: timeout 60 %t | FileCheck %s --check-prefix=OUT --match-full-lines

// A port too large for the stack.
// RUN: rm-struct --strict --top=shade --port=pixels=2000000 %s -o %t.bc
// RUN: clang -w -DBENCH -DPIXELS=2000000 %s %t.bc -o %t
// RUN: timeout 60 %t | FileCheck %s --check-prefix=OUT --match-full-lines

// A second run finds its work done.
// RUN: rm-struct --top=shade --port=pixels=3 %t.ll -S -o - | diff -I '^; ModuleID' %t.ll -

struct pixel { int depth; short spare, level; };
struct light { short gain; int unused; };
struct span { short first, last; };

struct span shade(struct pixel *pixels, const struct light *light, struct span span);

#ifndef BENCH

struct light outside_the_kernel = {1, 2};

// CHECK-LABEL: define dso_local i32 @shade(ptr {{[^,]*}}, ptr {{[^,]*}}, i32 {{[^,]*}})
// CHECK:         call void @shade.flat({{.*}}
// CHECK-NOT:     {{%pixels.depth|%pixels.spare|%light.}}
// CHECK:         %pixels.level
// CHECK-NOT:     {{%pixels.depth|%pixels.spare|%light.}}
// CHECK:       {{^}}}
// CHECK:       define dso_local void @shade.flat(ptr %pixels.depth, ptr %pixels.spare,
// CHECK-SAME:    ptr %pixels.level, ptr %light.gain, ptr %light.unused, i16 %span.first,
// CHECK-SAME:    i16 %span.last, ptr %result.first, ptr %result.last)
struct span shade(struct pixel *pixels, const struct light *light, struct span span) {
  for (int i = span.first; i <= span.last; i++)
    pixels[i].level = pixels[i].depth * light->gain;
  return (struct span){span.last, span.first};
}

#else

#include <stdio.h>
#ifndef PIXELS
#define PIXELS 3
#endif

// Copying this back would crash: it is in read-only memory.
static const struct light light = {10, 0};
static struct pixel pixels[PIXELS];

// OUT: 1 4 7, 2 5 20, 3 6 30, 2 1
int main(void) {
  for (int i = 0; i < 3; i++)
    pixels[i] = (struct pixel){i + 1, i + 4, i + 7};
  struct span span = shade(pixels, &light, (struct span){1, 2});
  for (int i = 0; i < 3; i++)
    printf("%d %d %d, ", pixels[i].depth, pixels[i].spare, pixels[i].level);
  printf("%d %d\n", span.first, span.last);
}

#endif
