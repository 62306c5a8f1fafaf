// qsort keeps the order of equal records, also on the heap, within a comparison, and where records
// point to others. bsearch makes as few comparisons as before.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
struct Owner { short id; long balance; };
struct Account { char tag; struct Owner *owner; int key; };
struct Ledger { int count; struct Account accounts[6]; };
static struct Owner owners[3] = {{1, 30}, {2, 10}, {3, 20}};
static struct Ledger ledger;
static long comparisons;
static int byKey(const void *a, const void *b) {
  const struct Account *x = a, *y = b;
  comparisons++;
  return (x->key > y->key) - (x->key < y->key);
}
static int hasKey(const void *key, const void *b) { return comparisons++, *(const int *)key - ((const struct Account *)b)->key; }
static void sort(struct Account *all, size_t count, int (*order)(const void *, const void *)) { qsort(all, count, sizeof *all, order); }
static int byBalance(const void *a, const void *b) {
  struct Account pair[2] = {*(const struct Account *)a, *(const struct Account *)b};
  sort(pair, 2, byKey);
  return (int)(((const struct Account *)a)->owner->balance - ((const struct Account *)b)->owner->balance) + 0 * pair[0].key;
}
int main(int argc, char **argv) {
  const int count = 700 * argc;
  struct Account *many = calloc(count, sizeof *many);
  if (!many) return 1;
  for (int i = 0; i < count; i++) many[i] = (struct Account){i % 100, &owners[i % 3], i * 37 % 211};
  sort(many, count, byKey);
  printf("%d %d %ld\n", many[5].tag, many[count - 1].owner->id, comparisons);
  for (int key = 205; key < 215; key++) {
    const struct Account *found = bsearch(&key, many, count, sizeof *many, hasKey);
    printf("%d ", found ? (int)(found - many) : -1);
  }
  for (; ledger.count < 6; ledger.count++) ledger.accounts[ledger.count] = many[ledger.count * 31];
  sort(ledger.accounts, ledger.count, byBalance);
  for (int i = 0; i < 6; i++) printf("%d:%d ", ledger.accounts[i].owner->id, ledger.accounts[i].tag);
  free(many);
  struct tm date = {.tm_year = 100, .tm_mday = 32 + argc, .tm_hour = 12};
  mktime(&date);
  printf("%d %d %ld\n", date.tm_mon, date.tm_mday, comparisons);
}
