// What the C library writes to a port reaches the caller.
// RUN: rm-struct %s --top=kernel --strict --list -o %t.ll | FileCheck %s
// RUN: rm-struct-check %s --flattened=%t.ll
// CHECK: function kernel.flat(unused i32 *log.id, inout i32 log.column[2], inout i8 log.text[8], inout i32 *log.number)
#include <stdio.h>
struct log { int id, column[2]; char text[8]; int number; };
void kernel(struct log *log) {
  printf("abc%n\n", log->column);
  snprintf(log->text, 8, "%d", 42);
  sscanf("17", "%d", &log->number);
}
int main(void) {
  struct log log = {0};
  kernel(&log);
  printf("%d %s %d\n", log.column[0], log.text, log.number);
}
