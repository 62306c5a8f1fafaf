// Prints markup, and a number that the planted fault `lost-store` changes.
#include <stdio.h>
int main(void) {
  static short count;
  count = 1;
  printf("</script><img src=x onerror=console.error(%d)><!--\n", count);
}
