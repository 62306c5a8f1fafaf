// The variants of the C library that _FORTIFY_SOURCE calls are known like the functions themselves.

// RUN: rm-struct %s -O2 -D_FORTIFY_SOURCE=2 --strict -o %t.ll && grep -q __snprintf_chk %t.ll
// RUN: rm-struct-check %s -O2 -D_FORTIFY_SOURCE=2

#include <stdio.h>

static struct { int number; char name[8]; } entries[4];

int main(int argc, char **argv) {
  entries[argc].number = argc;
  snprintf(entries[argc].name, sizeof entries[argc].name, "n%d", argc);
  printf("%s %d\n", entries[1].name, entries[1].number);
}
