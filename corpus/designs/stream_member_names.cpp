// The usual names of a FIFO's members are known in any letter case.
// Flags: --top=kernel --hardware --strict --stream=Pipe
// Lists: in fifo i32 in
// Check: --prove
#include <cstdio>
class Pipe {
  int slots[8], head = 0, tail = 0;
public:
  int Pop() { return slots[head++ & 7]; }
  void Push(const int &v) { slots[tail++ & 7] = v; }
};
void kernel(Pipe &in, Pipe &out) { out.Push(in.Pop() + 1); }
int main() { Pipe a, b; a.Push(4); kernel(a, b); printf("%d\n", b.Pop()); }
