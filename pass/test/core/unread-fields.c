// A field of a local that nothing reads gets no piece, and neither does what is only copied to it.

// RUN: rm-struct %s -o %t.ll --list | FileCheck %s
// RUN: rm-struct-check %s

struct pixel { int x, y, depth; };

// CHECK-DAG: split 'origin': i32 origin.x{{$}}
static struct pixel origin = {1, 2, 3};

int main(int argc, char **argv) {
  // CHECK-DAG: split 'first' in 'main': i32 first.x{{$}}
  // CHECK-DAG: split 'second' in 'main': i32 second.x{{$}}
  struct pixel first = origin, second = first;
  second.y = argc;
  // CHECK-DAG: split 'device' in 'main': i32 device.x, i32 device.y{{$}}
  volatile struct pixel device;
  device.x = device.y = 1;
  // CHECK-DAG: split 'unread' in 'main': i32 unread.x, i32 unread.depth{{$}}
  struct pixel unread;
  unread.x = unread.depth = argc;
  return second.x - device.x;
}
