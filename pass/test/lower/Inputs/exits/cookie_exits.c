// A stream's callback ends the program in the middle of a record, and an exit handler prints that.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static struct { int a, b; } record;
static void show(void) { printf("%x %x\n", record.a, record.b); }
static ssize_t feed(void *cookie, char *into, size_t size) {
  static int turns;
  if (turns++) show(), exit(0);
  memset(into, 1, 4);
  return 4;
}
int main(void) {
  fread(&record, sizeof record, 1, fopencookie(NULL, "r", (cookie_io_functions_t){feed}));
  return 1;
}
