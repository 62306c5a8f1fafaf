// A debugger shows split variables under their source names, and stops at source lines.

// RUN: rm-struct --strict %s -o %t.bc
// RUN: clang %t.bc -o %t
// RUN: timeout 60 gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'break stop' -ex run -ex up \
// RUN:   -ex 'print box' -ex 'print box.corner.y' -ex 'print by' -ex 'print origin' %t | FileCheck %s

struct point { short x, y; };
struct box { int id; struct point corner; double gain; };

struct point origin = {8, 9};

void stop(void) {}

int show(struct point by) {
  struct box box = {1, {2, 3}, 0.5};
  box.corner.y += by.y;
  // CHECK: in show ({{.*}}) at {{.*}}debugger.c:[[#@LINE+1]]
  stop();
  return box.id + box.corner.x + box.corner.y + box.gain + by.x + origin.x + origin.y;
}

// CHECK: $1 = {id = 1, corner = {x = 2, y = 10}, gain = 0.5}
// CHECK: $2 = 10
// CHECK: $3 = {x = 6, y = 7}
// CHECK: $4 = {x = 8, y = 9}
int main(void) { return show((struct point){6, 7}); }
