#include <string.h>
struct pair { short low; int high; };
struct pair plain = {1, 2};
struct pair seen = {3, 4};
static struct pair own[2] = {{5, 6}, {7, 8}};
int sum(struct pair *pairs, int count) {
  int total = own[count & 1].low + own[count & 1].high;
  for (int i = 0; i < count; i++)
    total += pairs[i].low * pairs[i].high;
  return total;
}
int main(void) {
  memchr(&seen, 0, sizeof seen);
  return sum(&plain, 1);
}
