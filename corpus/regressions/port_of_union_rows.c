// Optimised IR without debug info names only the union, which is a single leaf. The pass must
// follow pointers into such a port to see that two unions are less than the two rows.
int printf(const char *, ...);

union Word {
  unsigned halves[2];
  struct {
    unsigned char tag;
    unsigned value;
  } tagged;
};

#define NOINLINE __attribute__((noinline))

NOINLINE unsigned by_column(const union Word in[2][3], unsigned k) {
  return in[1][k % 3].tagged.value;
}

static NOINLINE unsigned far_half(const union Word *row, unsigned k) {
  return k ? row[4].halves[1] : row[k % 2].halves[0];
}

NOINLINE unsigned by_helper(const union Word in[2][3], unsigned k) {
  return far_half(in[0], k) + in[0][k % 2].halves[0];
}

NOINLINE unsigned in_one_row(const union Word in[2], unsigned k) { return in[k % 2].tagged.value; }

int main(int argc, char **argv) {
  static union Word rows[2][3];
  for (unsigned i = 0; i < 12; i++)
    rows[i / 6][i / 2 % 3].halves[i % 2] = 100 + i;
  printf("%u %u %u\n", by_column(rows, argc), by_helper(rows, argc), in_one_row(rows[1], argc));
}
