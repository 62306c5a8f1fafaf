// A list of heap objects of two classes goes into pools.
// Flags: --pool=64 --strict
#include <cstdio>
struct Stage { Stage *next; virtual int run(int) = 0; virtual ~Stage() {} };
struct Add : Stage { int by[1] = {3}; int run(int x) override { return by[0] + (next ? next->run(x) : x); } };
struct Scale : Stage { int by[2] = {2}; int run(int x) override { return by[0] * (next ? next->run(x) : x); } };
int main(int argc, char **) {
  Stage *head = nullptr, *stage;
  stage = new Add, stage->next = head, head = stage;
  stage = new Scale, stage->next = head, head = stage;
  std::printf("%d\n", head->run(argc));
  while (head) stage = head->next, delete head, head = stage;
}
