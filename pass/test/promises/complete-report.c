// All memory that is used as a struct is in the report, though the pass cannot follow it. A FILE,
// which only the library looks into, is not.
//
// RUN: exits 1 rm-struct --strict %s --list 2> %t.err | sort | FileCheck %s --implicit-check-not="'"
// RUN: FileCheck %s --check-prefix=WHY < %t.err

// CHECK: packed 'arena':
// CHECK: packed 'given' in 'visible':
// CHECK: packed 'outside':
// CHECK: packed 'page' in 'visible':
// CHECK: packed 'struct Other' in 'visible':

// WHY-DAG: 'arena' is packed: {{.*}} [untyped-storage]
// WHY-DAG: 'given' in 'visible' is packed: {{.*}} [foreign-memory]
// WHY-DAG: complete-report.c:[[#@LINE+20]]:{{.*}} 'struct Other' in 'visible' is packed: {{.*}} [unknown-origin]
// WHY-DAG: 'outside' is packed: {{.*}} [foreign-memory]
// WHY-DAG: 'page' in 'visible' is packed: {{.*}} [foreign-memory]
#include <stdio.h>
#include <stdlib.h>
struct Pair { int x, y; };
struct Other { short a; long b; };
extern struct Pair outside;
void *hidden;
static long arena[8];

void hide(void) { hidden = malloc(sizeof(struct Other)); }

static void *take(int used) { return (char *)arena + used; }

int visible(struct Pair *given, int n) {
  FILE *file = tmpfile();
  struct Pair *page = aligned_alloc(4096, 4096), *own = take(n);
  struct Other *found = hidden;
  fclose(file);
  return given->y + page->y + own->y + found->b + outside.x;
}
