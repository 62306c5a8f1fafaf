// A format is read by the grammar of C, so each member goes to the library alone. One that is not
// constant, or prints an address, gives the variable away.
//
// RUN: rm-struct %s --list | grep -o "^[a-z]* '[a-z]*'" | FileCheck %s
// RUN: rm-struct-check %s --ignore=0x

// CHECK: split 'counts'
// CHECK: split 'scanned'
// CHECK: packed 'unknown'
// CHECK: packed 'shown'
#include <stdio.h>
struct { signed char tiny; long wide; int numbered; } counts = {1};
struct { short number; char word[4], set[3], letter; double real; } scanned = {1};
struct { int n, m; } unknown = {1}, shown = {1};

int main(int argc, char **argv) {
  printf("%% %-*.*d%hhn %ln\n", 4, 2, 7, &counts.tiny, &counts.wide);
  printf("%2$d%1$n\n", &counts.numbered, 123);
  sscanf("1 22 abc %]x 0.5", "%*d %hd %3s %2[]%]%c %lf", &scanned.number, scanned.word, scanned.set,
         &scanned.letter, &scanned.real);
  printf(argc > 1 ? "%n" : "ab%n\n", &unknown.m);
  printf("%p\n", (void *)&shown.m);
  printf("%d %ld %d %d %s %s %c %.1f %d\n", counts.tiny, counts.wide, counts.numbered,
         scanned.number, scanned.word, scanned.set, scanned.letter, scanned.real, unknown.m);
}
