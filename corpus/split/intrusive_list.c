/* A circular list with a separate head links the members of a static pool, which are found again by offset. */
#include <stddef.h>
#include <stdio.h>
struct link { struct link *next, *previous; };
struct task { int cost; struct link link; char name; };
struct task pool[4];
struct link head = {&head, &head};
#define TASK(l) ((struct task *)((char *)(l) - offsetof(struct task, link)))
static void append(struct link *l, struct link *to) {
  l->next = to, l->previous = to->previous;
  to->previous->next = l, to->previous = l;
}
int main(void) {
  for (int i = 0; i < 4; i++) pool[i].cost = 3 * i, pool[i].name = 'a' + i, append(&pool[i].link, &head);
  for (struct link *l = head.next; l != &head; l = l->next) printf("%d %c\n", TASK(l)->cost, TASK(l)->name);
  return 0;
}
