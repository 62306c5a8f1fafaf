// rm-struct: top=scale
#include "point.h"

void scale(struct Point points[2], int by) {
  for (int i = 0; i < 2; ++i) {
    points[i].x *= by;
    points[i].y += BIAS;
  }
}
