// Each block is a struct only on the far side of a call that is not rewritten. All are reported.
int printf(const char *, ...);
void *malloc(__SIZE_TYPE__);

struct Job {
  int id;
  long cost;
};

static void fill(struct Job *job, int id) {
  job->id = id;
  job->cost = id * 7;
  printf("%d %ld\n", job->id, job->cost);
}

static void named(void *block, ...) { fill(block, 1); }
static void by_pointer(void *block, ...) { fill(block, 2); }
static void (*volatile hook)(void *, ...) = by_pointer;

static void unnamed(int id, ...) {
  __builtin_va_list rest;
  __builtin_va_start(rest, id);
  fill(__builtin_va_arg(rest, void *), id);
  __builtin_va_end(rest);
}

static void *made(int count, ...) { return malloc(count * sizeof(struct Job)); }

int main(void) {
  named(malloc(sizeof(struct Job)), 0);
  hook(malloc(sizeof(struct Job)), 0);
  unnamed(3, malloc(sizeof(struct Job)));
  fill(made(1), 4);
}
