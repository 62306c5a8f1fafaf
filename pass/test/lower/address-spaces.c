// Casts between address spaces cost no split. Nor do targets whose globals and locals are outside
// the default space, or whose main has another name.

// RUN: rm-struct-check --strict %s -DFAR='__attribute__((address_space(1)))'
// RUN: for target in amdgcn-amd-amdhsa spirv64 nvptx64 wasm32; do \
// RUN:   rm-struct --strict %s -DFAR= --cflags="--target=$target -nogpulib -w" -o %t.ll --list \
// RUN:     | FileCheck %s || exit; \
// RUN: done
// RUN: rm-struct --strict %s -DFAR= --cflags=--target=wasm32 --top=shade --port=pixels=8 --list \
// RUN:   | FileCheck %s --check-prefix=TOP

// A wrapper on a GPU has no C library for its checks.
// RUN: for target in amdgcn-amd-amdhsa spirv64 nvptx64; do \
// RUN:   rm-struct %s -DFAR= --cflags="--target=$target -nogpulib -w" -o %t.ll --top=shade \
// RUN:     --port=pixels=8 2>&1 | grep -F '[unchecked-target]' || exit; \
// RUN: done

// A wrapper has no memory in another address space.
// RUN: rm-struct %s -DFAR='__attribute__((address_space(1)))' --top=shade --port=pixels=8 \
// RUN:   -o %t.ll 2>&1 | FileCheck %s --check-prefix=FAR
// FAR: warning: 'pixels' in 'shade' is packed: {{.*}} [fixed-placement]

struct Pixel { unsigned char x; int depth; };
struct Link { short uses; FAR struct Pixel *to; };

// CHECK-DAG: split 'frame': i8 frame.x[8], i32 frame.depth[8]
struct Pixel frame[8] = {{1, 2}, {3, 4}};
// CHECK-DAG: split 'link': i16 link.uses, ptr{{.*}} link.to.x, ptr{{.*}} link.to.depth
struct Link link;

// TOP: function shade.flat(in i8 pixels.x[8], inout i32 pixels.depth[8], in i32 count, out i32 result)
int shade(FAR struct Pixel *pixels, int count) {
  FAR struct Pixel *at = pixels;
  for (; at != pixels + count; at++)
    at->depth += at->x;
  return (int)(at - pixels);
}

int main(int argc, char **argv) {
  // CHECK-DAG: split 'own' in '{{.*}}main{{.*}}': i8 own.x, i32 own.depth
  struct Pixel own = {5, 6};
  link.to = argc > 1 ? (FAR struct Pixel *)&own : (FAR struct Pixel *)&frame[1];
  link.uses = shade((FAR struct Pixel *)frame, argc + 1) + shade((FAR struct Pixel *)&own, 1);
  return link.to->depth + link.to->x + own.depth + link.uses != 24;
}
