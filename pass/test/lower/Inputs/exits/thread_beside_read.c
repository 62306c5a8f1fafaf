// While one thread waits in a read that turns out short, another writes the bytes that it leaves.
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static struct Slot { int id, value; } slots[3];
static struct { int id; char line[8]; int count; } input;
static int ends[2];
static void *feed(void *unused) {
  usleep(50000);
  slots[1].value = slots[2].id = 7;
  write(ends[1], "aaaabbbbcccc", 12);
  usleep(50000);
  input.count = 8;
  write(ends[1], "hi", 2);
  return NULL;
}
int main(int argc, char **argv) {
  pthread_t thread;
  if (pipe(ends) || pthread_create(&thread, NULL, feed, NULL)) return 1;
  read(ends[0], slots, sizeof slots);
  read(ends[0], &input.line, 7 * argc);
  pthread_join(thread, NULL);
  printf("%x %x %x %s %d\n", slots[1].id, slots[1].value, slots[2].id, input.line, input.count);
}
