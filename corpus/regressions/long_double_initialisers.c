// Unevenly initialised arrays hold long doubles in fields and in unions; one of them is written out whole.
#include <stdio.h>
#include <string.h>
struct sample { long long key; int count; long double level; } samples[12] = {{1, 2, 3.5L}, {4, 5, -6.25L}};
struct tagged { char tag; union { long double real; char text[4]; }; } values[12] = {{1, {2.5L}}, {2, {.text = "abc"}}};
int main(int argc, char **argv) {
  printf("%d %d\n", memcmp(samples, samples, sizeof samples - argc), (int)samples[argc].level);
  printf("%d %s\n", (int)(2 * values[argc - 1].real), values[argc].text);
}
