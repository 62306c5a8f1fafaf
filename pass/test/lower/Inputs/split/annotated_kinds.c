// Annotations on a global, on a parameter, and on fields that are structs, arrays and pointers.
int printf(const char *, ...);
struct Point { int x; short y; };
struct Shape {
  struct Point corner __attribute__((annotate("hls.register")));
  char tags[4] __attribute__((annotate("hls.partition", 2)));
  struct Point *anchor __attribute__((annotate("hls.link")));
};
struct Point origins[2] __attribute__((annotate("hls.rom"), annotate("hls.wide"))) = {{1, 2}, {3, 4}};
static int area(struct Shape s __attribute__((annotate("hls.port"))), int i) { return s.corner.x * s.anchor->y + s.tags[i]; }
int main(int argc, char **argv) {
  struct Shape shape = {{5, 6}, "abc", &origins[argc]};
  shape.corner = origins[argc - 1];
  shape.tags[argc] = 9;
  printf("%d %d\n", area(shape, argc), shape.corner.y);
}
