// A kernel that only keeps an address in a local that it never reads does not reach that variable.
// RUN: rm-struct-check %s --top=kernel --checks=report --no-run
static struct Pair { char tag; int value; } pair = {1, 2};

int kernel(int x) {
  int *unread = &pair.value;
  return x + 1;
}

int main(void) { return kernel(pair.value) != 3; }
