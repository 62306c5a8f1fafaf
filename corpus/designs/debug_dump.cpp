// Code under #ifndef __SYNTHESIS__ may use the heap and files, and is no part of the kernel.
// Flags: --top=kernel --hardware --strict
// Lists: function kernel.flat(in i8 frame.luma[8], in i1 frame.edge[8], out i32 result)
// Lacks: call |history
#include <cstdio>
#include <vector>
struct Sample { unsigned char luma; bool edge; };

int kernel(const Sample frame[8]) {
  int edges = 0;
  for (int i = 0; i < 8; i++) {
#ifndef __SYNTHESIS__
    static std::vector<Sample> history;
    history.push_back(frame[i]);
#endif
    edges += frame[i].edge ? frame[i].luma : 0;
  }
  return edges;
}

int main() {
  const Sample frame[8] = {{9, true}, {200, false}, {77, true}, {1, true}};
  std::printf("%d\n", kernel(frame));
}
