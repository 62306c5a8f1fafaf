// A function of the C library gets just its own struct. A handler sets the flag that lies beside it.
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
static struct { struct timespec left; volatile sig_atomic_t fired; } timer;
static struct { struct rusage usage; int after; } used = {.after = 3};
static void on_alarm(int number) { timer.fired = 1; }
int main(void) {
  struct itimerval soon = {{0, 20000}, {0, 20000}}, never = {0};
  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &soon, NULL);
  const int result = nanosleep(&(struct timespec){100, 0}, &timer.left);
  setitimer(ITIMER_REAL, &never, NULL);
  getrusage(RUSAGE_SELF, &used.usage);
  printf("%d %d %d %d %d\n", result, timer.fired, timer.left.tv_sec > 50, used.usage.ru_maxrss > 0, used.after);
}
