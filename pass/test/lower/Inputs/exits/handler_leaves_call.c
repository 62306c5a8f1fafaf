// A handler leaves nanosleep for good, after that has written the time that is left.
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
static sigjmp_buf out;
static struct timespec left;
static void on_alarm(int number) { siglongjmp(out, 1); }
int main(void) {
  struct sigaction action = {.sa_handler = on_alarm};
  struct itimerval soon = {{0, 0}, {0, 200000}};
  sigaction(SIGALRM, &action, NULL);
  if (!sigsetjmp(out, 1)) {
    setitimer(ITIMER_REAL, &soon, NULL);
    nanosleep(&(struct timespec){100, 0}, &left);
  }
  printf("%d\n", left.tv_sec > 50);
}
