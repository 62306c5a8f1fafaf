#include "point.h"

int printf(const char *, ...);

int main(void) {
  struct Point points[2] = {{1, 2}, {3, 4}};
  scale(points, 5);
  printf("%d %d %d %d\n", points[0].x, points[0].y, points[1].x, points[1].y);
  return 0;
}
