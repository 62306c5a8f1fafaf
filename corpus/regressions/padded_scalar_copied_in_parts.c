// A member that ends in padding is copied in two parts, in place and in a helper. SROA loses the
// second part if the slot has the type of that member.
#include <stdio.h>
#include <string.h>

struct Boxed {
  long double real;
};

static void copy_in_parts(struct Boxed *to, const struct Boxed *from) {
  memcpy(to, from, 3);
  memcpy((char *)to + 3, (const char *)from + 3, sizeof *to - 3);
}

static long double in_place(struct Boxed b) {
  struct Boxed result;
  b.real += 0.5L;
  memcpy(&result, &b, 2);
  memcpy((char *)&result + 2, (char *)&b + 2, sizeof b - 2);
  return result.real;
}

static long double in_helper(struct Boxed b) {
  struct Boxed result;
  b.real *= 2;
  copy_in_parts(&result, &b);
  return result.real;
}

int main(int argc, char **argv) {
  struct Boxed b = {argc + 5};
  printf("%d %d\n", (int)(2 * in_place(b)), (int)in_helper(b));
  return 0;
}
