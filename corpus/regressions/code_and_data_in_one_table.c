// One table holds a function and a struct, so the pointer that is called may also be the struct's.
int printf(const char *, ...);

struct Job {
  int id;
  long cost;
};

static int twice(int n) { return 2 * n; }

int main(int argc, char **argv) {
  struct Job job = {argc, 20};
  void *slots[] = {(void *)twice, &job};
  struct Job *found = slots[argc];
  printf("%d %ld\n", ((int (*)(int))slots[argc - 1])(found->id), found->cost);
}
