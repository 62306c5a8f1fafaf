// The program's own stream buffer looks at the records while they are read, and then throws.
#include <cstdio>
#include <istream>
struct Record { int a, b; };
static Record records[3];
struct Source : std::streambuf {
  char bytes[8] = {1, 0, 0, 1, 2, 0, 0, 2};
  int turns = 0;
  int underflow() override {
    std::printf("%x\n", records[0].b);
    if (turns++ == 2) throw 1;
    setg(bytes, bytes, bytes + 8);
    return bytes[0];
  }
};
int main() {
  Source source;
  std::istream in(&source);
  in.read((char *)records, sizeof records);
  std::printf("%d %x %x\n", in.bad(), records[1].a, records[2].a);
}
