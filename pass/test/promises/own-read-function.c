// A function that only shares its name with one of POSIX is unknown code.
// RUN: rm-struct --library -DCALLER %s -o %t.ll
// RUN: clang -w %s %t.ll -o %t && timeout 60 %t | FileCheck %s
// CHECK: 4 5
int printf(const char *, ...);
struct packet { int id; short tag; };
void read(void *fifo, struct packet *into, int count);
#ifdef CALLER
int main(void) {
  struct packet p = {0, 0};
  read(0, &p, 1);
  printf("%d %d\n", p.id, p.tag);
}
#else
void read(void *fifo, struct packet *into, int count) {
  while (count--) *into++ = (struct packet){4, 5};
}
#endif
