struct Point {
  short x;
  int y;
};

void scale(struct Point points[2], int by);
