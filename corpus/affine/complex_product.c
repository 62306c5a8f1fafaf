// A product of complex matrices: ports of two dimensions, and helpers that take and give structs.
#include <stdio.h>

#define ROWS 6
#define INNER 5
#define COLUMNS 7

typedef struct {
  int re, im;
} Complex;

static Complex add(Complex a, Complex b) { return (Complex){a.re + b.re, a.im + b.im}; }

static Complex multiply(const Complex *a, const Complex *b) {
  return (Complex){a->re * b->re - a->im * b->im, a->re * b->im + a->im * b->re};
}

void kernel(const Complex a[ROWS][INNER], const Complex b[INNER][COLUMNS],
            Complex product[ROWS][COLUMNS]) {
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++) {
      product[r][c] = (Complex){0, 0};
      for (int k = 0; k < INNER; k++)
        product[r][c] = add(product[r][c], multiply(&a[r][k], &b[k][c]));
    }
}

int main(void) {
  Complex a[ROWS][INNER], b[INNER][COLUMNS], product[ROWS][COLUMNS];
  for (int k = 0; k < INNER; k++) {
    for (int r = 0; r < ROWS; r++)
      a[r][k] = (Complex){r - k, r * k + 1};
    for (int c = 0; c < COLUMNS; c++)
      b[k][c] = (Complex){3 * c + k, 2 - c};
  }
  kernel(a, b, product);
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++)
      printf("%d%+di\n", product[r][c].re, product[r][c].im);
}
