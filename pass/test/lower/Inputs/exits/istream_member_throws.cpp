// istream::read stores a few bytes from the address of a global's member on, and then throws.
#include <cstdio>
#include <sstream>
static struct { int id; char head[4]; char tail[8]; int end; } frame;
int main(int argc, char **) {
  std::istringstream in("abcdefg");
  in.exceptions(std::ios::failbit);
  try {
    in.read((char *)&frame.head, 10 + argc);
  } catch (const std::ios::failure &) {
  }
  std::printf("%c %s %d\n", frame.head[1], frame.tail, frame.end);
}
