/* Ways from an element back to its struct in which no struct type shows, and the field's offset is
   inside an index or is exactly the size of the array. Each has a variable of its own. */
#include <stddef.h>
#include <stdio.h>
#define APART __attribute__((noinline)) static
struct owner { int length; int items[4]; int tag; };
struct line { int length; char text[8]; int tag; };
#define TO_TAG ((long)(offsetof(struct owner, tag) - offsetof(struct owner, items)))
struct owner first[2], second[2], third[2], fourth[2], fifth[2];
struct line lines[2];
static volatile int one = 1, zero = 0;
APART int tag_in_index(int *at, long i) { return *(int *)((char *)at + (TO_TAG - i * 4)); }
APART int length_in_index(int *at, long i) { return *(int *)((char *)at + (-4 - i * 4)); }
APART int text_length(char *at, long i) { return *(int *)(at + (-4 - i)); }
APART int sign_hidden(char *at, long back) { return *(int *)(at + back + TO_TAG); }
APART int take_off(char *at, long bytes) { return *(int *)(at - bytes); }
APART int constant_first(int *at, long i) { return take_off((char *)at + TO_TAG, i * 4); }
APART int tag_from_start(char *start) { return *(int *)(start + TO_TAG); }
APART int only_one_position(int *at, unsigned i) { return tag_from_start((char *)(at - i)); }
int main(void) {
  first[one].tag = 1, second[one].length = 2, lines[one].length = 3;
  third[one].tag = 4, fourth[one].tag = 5, fifth[one].tag = 6;
  int found[] = {tag_in_index(&first[one].items[one], one),
                 length_in_index(&second[one].items[one], one),
                 text_length(&lines[one].text[one], one),
                 sign_hidden((char *)&third[one].items[one], -4 * one),
                 constant_first(&fourth[one].items[one], one),
                 only_one_position(&fifth[one].items[0], zero)};
  int wrong = 0;
  for (int i = 0; i < 6; i++) printf("%d\n", found[i]), wrong |= found[i] != i + 1;
  return wrong;
}
