// A weak function takes a seven-byte struct by value, and keeps its signature.
#include <stdio.h>
struct triangle { unsigned char x0, y0, x1, y1, x2, y2, z; } scene[2] = {{1, 2, 3, 4, 5, 6, 7}, {8, 9, 10, 11, 12, 13, 14}};
__attribute__((weak)) int width(struct triangle t) { return t.x2 - t.x0 + t.z; }
int main(int argc, char **argv) { printf("%d\n", width(scene[argc])); }
