// With _FORTIFY_SOURCE, glibc turns snprintf into __snprintf_chk, which packs nothing either.
// Flags: -O2 -D_FORTIFY_SOURCE=2 --strict
#include <stdio.h>
static struct S { int a; char name[8]; } g[4];
int main(int argc, char **argv) {
  g[argc].a = argc;
  snprintf(g[argc].name, sizeof g[argc].name, "n%d", argc);
  printf("%s %d\n", g[1].name, g[1].a);
}
