// A run-time number of bytes goes between plain memory and an array of structs, from any member on.
#include <stdio.h>
#include <string.h>
struct Inner { char a; short b; char c[2]; };
struct Outer { int id; struct Inner inner[2]; char end[3], last; };
int main(int argc, char **argv) {
  unsigned char bytes[60], back[60];
  for (int i = 0; i < 60; i++) bytes[i] = i + 1;
  for (int n = argc - 1; n <= 50; n++) {
    struct Outer whole[3], shifted[3];
    memset(whole, 0, sizeof whole), memset(shifted, 0, sizeof shifted), memset(back, 0, sizeof back);
    memcpy(whole, bytes, n);
    memcpy((char *)shifted + 7, bytes, n);
    memcpy(back, (char *)whole + 3, n);
    for (int i = 0; i < 3; i++)
      printf("%x %x %x %x %x ", whole[i].id, whole[i].inner[1].b, shifted[i].id, shifted[i].inner[1].c[1], shifted[i].last);
    for (int i = 0; i < 60; i++) printf("%x", back[i]);
    puts("");
  }
}
