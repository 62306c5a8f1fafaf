// A string at the start of a global is read and written, also where it runs on into the next field.
#include <stdio.h>
#include <string.h>
static struct { char name[8]; int runs; short code; } job = {"sort", 1, 2};
static struct { char head[4], rest[8]; int uses; } word = {{'l', 'o', 'n', 'g'}, "word", 3};
static struct Entry { char key[6]; short value; } table[3] = {{"one", 1}, {"two", 2}};
int main(int argc, char **argv) {
  printf("%s %s %zu\n", job.name, (char *)&word, strlen((char *)&word));
  sscanf("merge 41", "%s %d", job.name, &job.runs);
  printf("%s %d %d\n", job.name, job.runs, job.code);
  sprintf((char *)&word, "%d-and-%d", argc, job.code);
  printf("%c %s %d\n", word.head[argc], word.rest, word.uses);
  strcat(table[1].key, argc > 1 ? "!" : "?");
  printf("%s %s %d %d\n", table[0].key, table[1].key, strcmp(table[argc].key, job.name) > 0, table[1].value);
}
