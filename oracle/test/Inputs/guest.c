// Does what its first argument says. Each macro makes it wrong in one way.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef OUT
#define OUT 1
#endif
#ifndef ERR
#define ERR 2
#endif
#ifndef STATUS
#define STATUS 3
#endif
#ifndef CONTENT
#define CONTENT 4
#endif
#ifndef NAME
#define NAME "result.txt"
#endif
#ifndef MODE
#define MODE (argc > 1 ? argv[1] : "")
#endif

int main(int argc, char **argv) {
  const char *mode = MODE;
  if (!strcmp(mode, "hang"))
    pause();
  if (!strcmp(mode, "crash"))
    *(volatile int *)0 = 0;
  while (!strcmp(mode, "flood"))
    puts("more and more and more and more");
  while (!strcmp(mode, "eat"))
    memset(malloc(1 << 24), 1, 1 << 24);
  if (!strcmp(mode, "unrepeatable"))
    printf("process %d\n", getpid());
  if (!strcmp(mode, "expect-input")) {
    int from_stdin = 0, from_file = 0;
    FILE *given = fopen(argv[2], "r");
    scanf("%d", &from_stdin);
    fscanf(given, "%d", &from_file);
    return from_stdin + from_file;
  }

  printf("%s\nvalue %d\n", argv[0], OUT);
  fprintf(stderr, "warning \xff %d\n", ERR);
  FILE *file = fopen(NAME, "w");
  fprintf(file, "%d\n", CONTENT);
  fclose(file);
  return STATUS;
}
