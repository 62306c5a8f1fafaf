// Bits that a port has no room for stop the simulation only if the kernel would have read them.
// RUN: each-top %s --hardware --width=Bits
#include <cstdio>
#include <cstring>
#define KERNEL __attribute__((noinline))
template <int W> struct Bits { unsigned short value; };
struct Item { Bits<12> level; bool hit; };

// TOP: reads => stops too-wide
// TOP: reads --aggregate=in => stops too-wide
KERNEL int reads(const Item in[4]) { return in[0].level.value + in[3].level.value; }
// TOP: by_value => stops too-wide
KERNEL int by_value(Bits<12> level) { return level.value; }
// TOP: reads_part => split
KERNEL int reads_part(const Item in[4], int n) { int sum = 0; while (n--) sum += in[n].level.value; return sum; }
// TOP: masks => split
KERNEL int masks(const Item in[4]) { return in[3].level.value & 0xff; }
// TOP: fills_part => split
// TOP: fills_part --aggregate=out => split
KERNEL void fills_part(Item out[4], int n) { for (int i = 0; i < n; i++) out[i].level.value = 0xaaa, out[i].hit = false; }

struct Fifo {
  Item held;
  Item read() { return held; }
  void write(const Item &item) { held = item; }
};
// TOP: takes --stream=Fifo => stops too-wide
// TOP: takes --stream=Fifo --aggregate=in => stops too-wide
KERNEL int takes(Fifo &in) { return in.read().level.value; }
// TOP: gives --stream=Fifo => stops too-wide
KERNEL void gives(Fifo &out, unsigned short level) { out.write({{level}, true}); }
// TOP: passes --stream=Fifo => split
KERNEL void passes(Fifo &in, Fifo &out) { out.write(in.read()); }

int main() {
  Fifo wide, narrow = {{{7}, true}}, last;
  gives(wide, 5000);
  passes(narrow, last);
  std::printf("%d %d\n", takes(wide), last.held.level.value);
  Item items[4];
  std::memset(items, 0xaa, sizeof items);
  fills_part(items, 2);
  std::printf("%d %d %d %d\n", reads_part(items, 2), masks(items), reads(items), by_value(items[3].level));
  for (unsigned i = 0; i < sizeof items; i++) std::printf("%x ", reinterpret_cast<unsigned char *>(items)[i]);
}
