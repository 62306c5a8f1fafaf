// Without debug info, the report has a shared variable under the name of its port.
// RUN: rm-struct-check %s --top=kernel --hardware --cflags=-g0 --checks=report --no-run
static struct Pair { int low, high; } pair = {1, 2};
namespace other { Pair pair = {3, 4}; }

extern "C" int kernel(int x) { return pair.high += pair.low + other::pair.low++ + x; }

int main() { return kernel(pair.low++) != 8; }
