// Forward substitution: a loop whose bound is an outer index, on matrices that are members.
#include <stdio.h>

#define ORDER 32

typedef struct {
  float weight, scale;
} Entry;

typedef struct {
  Entry lower[ORDER][ORDER];
  float right[ORDER];
} System;

typedef struct {
  float values[ORDER];
  int order;
} Solution;

static float value_of(const Entry *entry) { return entry->weight * entry->scale; }

void kernel(const System *system, Solution *solution) {
  for (int i = 0; i < ORDER; i++) {
    solution->values[i] = system->right[i];
    for (int j = 0; j < i; j++)
      solution->values[i] -= value_of(&system->lower[i][j]) * solution->values[j];
  }
  solution->order = ORDER;
}

int main(void) {
  static System system;
  Solution solution;
  // Small whole numbers, so that every result is exact.
  for (int i = 1; i < ORDER; i++) {
    system.right[i] = i % 5;
    system.lower[i][i / 2] = (Entry){i % 3 - 1, 2};
  }
  kernel(&system, &solution);
  for (int i = 0; i < solution.order; i++)
    printf("%d\n", (int)solution.values[i]);
}
