// A port holds tagged unions of structs, and a local union reads the bits of a double as two
// integers. An anonymous union is named after its members.
// Flags: --top=kernel --hardware --strict
// Lists: commands.move_tune[4]
#include <stdio.h>
struct Command {
  _Bool is_move;
  union {
    struct { short dx, dy; unsigned char speed; } move;
    struct { float gain; int offset; } tune;
  };
};
void kernel(const struct Command commands[4], int results[4]) {
  for (int i = 0; i < 4; i++) {
    struct Command c = commands[i];
    union { double whole; struct { unsigned low, high; } part; } bits;
    if (c.is_move) {
      results[i] = (c.move.dx + c.move.dy) * c.move.speed;
    } else {
      bits.whole = c.tune.gain;
      results[i] = (int)(bits.part.high >> 20) + c.tune.offset;
    }
  }
}
int main(void) {
  struct Command commands[4] = {{1, .move = {3, -8, 2}}, {0, .tune = {8.f, -1000}}, {0, .tune = {0.25f, 5}}, {1, .move = {100, 20, 7}}};
  int results[4];
  kernel(commands, results);
  for (int i = 0; i < 4; i++) printf("%d\n", results[i]);
}
