/* Declarations of the kind that old C has: a narrow size, and a call without a prototype. */
#pragma clang diagnostic ignored "-Wincompatible-library-redeclaration"
int printf(const char *, ...);
void *malloc(unsigned);

struct point { short x; int y; };
static struct point *make();

int main(void) {
  struct point *made = make();
  printf("%d %d\n", made->x, made->y);
  return 0;
}

static struct point *make(void) {
  struct point *made = malloc(sizeof *made);
  made->x = 1, made->y = 2;
  return made;
}
