// Calls with many cases share one function that chooses. A class may end in an array of one element.

// RUN: rm-struct %s --pool=4 --strict -o %t.ll
// RUN: grep '^define.*run.*\.dispatch' %t.ll | count 1
// RUN: rm-struct-check %s --pool=4 && rm-struct-check %s -O1

extern "C" int printf(const char *, ...);

struct Triple { long a, b, c; };
struct Stage {
  Stage *next;
  virtual Triple run(Triple in) = 0;
  virtual ~Stage() {}
};
template <int N> struct Step : Stage {
  int by[N % 3 + 1] = {N};
  Triple run(Triple in) override {
    in = {in.b + by[0], in.c, in.a * 2};
    return next ? next->run(in) : in;
  }
};
template <int N> Stage *make() {
  Stage *made = new Step<N>;
  made->next = make<N - 1>();
  return made;
}
template <> Stage *make<0>() { return nullptr; }

int main() {
  Stage *head = make<10>();
  while (head) {
    printf("%ld\n", head->run({1, 2, 3}).a);
    Stage *rest = head->next;
    delete head;
    head = rest;
  }
}
