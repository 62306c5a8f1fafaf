// A stencil over pixels of bit-fields, in two passes with a local frame between them.
#include <stdio.h>

#define HEIGHT 20
#define WIDTH 24

typedef struct {
  unsigned short red : 5, green : 6, blue : 5;
} Pixel;

static Pixel blend(Pixel before, Pixel at, Pixel after) {
  return (Pixel){(before.red + 2 * at.red + after.red) / 4,
                 (before.green + 2 * at.green + after.green) / 4,
                 (before.blue + 2 * at.blue + after.blue) / 4};
}

void kernel(const Pixel in[HEIGHT][WIDTH], Pixel out[HEIGHT - 2][WIDTH - 2]) {
  Pixel across[HEIGHT][WIDTH - 2];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH - 2; x++)
      across[y][x] = blend(in[y][x], in[y][x + 1], in[y][x + 2]);
  for (int y = 0; y < HEIGHT - 2; y++)
    for (int x = 0; x < WIDTH - 2; x++)
      out[y][x] = blend(across[y][x], across[y + 1][x], across[y + 2][x]);
}

int main(void) {
  Pixel in[HEIGHT][WIDTH], out[HEIGHT - 2][WIDTH - 2];
  for (int y = 0; y < HEIGHT; y++)
    for (int x = 0; x < WIDTH; x++)
      in[y][x] = (Pixel){x * y % 32, (7 * x + y) % 64, (x ^ y) % 32};
  kernel(in, out);
  for (int y = 0; y < HEIGHT - 2; y++)
    printf("%d %d %d\n", out[y][y].red, out[y][y + 1].green, out[y][y + 2].blue);
}
