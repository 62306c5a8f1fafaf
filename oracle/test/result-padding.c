// The padding of a result has no value, also where only the IR names its type. A table of functions
// that becomes a port does not bring their variables into the kernel.

// RUN: rm-struct-check %s --cflags=-g0 --top=in_register --prove
// RUN: rm-struct-check %s --cflags=-g0 --top=in_memory --prove
// RUN: rm-struct-check %s --top=forget --hardware

struct Small { short value; char tag; };
struct Large { char tag; long values[3]; };

struct Small in_register(int fill) {
  struct Small made;
  __builtin_memset(&made, fill, sizeof made);
  return made;
}

struct Large in_memory(int fill) {
  struct Large made;
  __builtin_memset(&made, fill, sizeof made);
  return made;
}

struct Small counter;
static int count(void) { return counter.value += ++counter.tag; }
int (*handlers[2])(void) = {count, count};
void forget(void) { handlers[1] = 0; }

int main(void) {
  forget();
  return handlers[0]() - in_register(1).tag * in_memory(1).tag;
}
