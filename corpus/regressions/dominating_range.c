// An index is a choice between products that are computed on different paths.
#include <stdio.h>
#include <string.h>
struct cell { int id; short weight[3]; } cells[8], copies[8];
int main(int argc, char **argv) {
  unsigned bytes;
  for (int i = 0; i < 8; i++) cells[i].id = i + argc;
  if (argc > 2) bytes = (unsigned)(argc % 3) * 12;
  else bytes = (unsigned)(argc + 1) * 12;
  memcpy(copies, cells, bytes);
  printf("%d %d\n", copies[1].id, copies[2].id);
}
