// The address of a global's array member is no decay: each of these goes on into the next members.
#include <stddef.h>
#include <stdio.h>
#include <string.h>
struct Words { int id; int count[2]; int total, peak; };
struct Text { int id; char head[2]; char tail[6]; };
static struct Words cleared = {1, {2, 3}, 4, 5}, summed = {1, {2, 3}, 4, 5};
static struct Words rows[2] = {{1, {2, 3}, 4, 5}, {6, {7, 8}, 9, 10}};
static struct Text written, measured = {1, "ab", "cde"}, scanned, compared = {1, "ab", "cd"};

static int sum(const void *start, int words) {
  int total = 0;
  for (int i = 0, word; i < words; i++, total += word)
    memcpy(&word, (const int *)start + i, sizeof word);
  return total;
}

int main(int argc, char **argv) {
  memset(&cleared.count, 0, (argc + 2) * sizeof(int));
  printf("%d %d\n", cleared.total, cleared.peak);
  printf("%d %d\n", sum(&summed.count, argc + 3), sum(&rows[1].count, argc + 3));
  snprintf((char *)&written.head, argc + 6, "%d", 12345 * argc);
  sscanf("wxyz", "%s", (char *)&scanned.head);
  printf("%s %zu %s\n", written.tail, strlen((char *)&measured.head), scanned.tail);
  printf("%d\n", memcmp(&compared.head, "abcd", argc + 3));
}
