// A derived class has the size of its base, and a field in that base's padding.
#include <cstdio>

struct Stage {
  long gain = 3;
  virtual ~Stage() {}
  virtual int run(unsigned k) = 0;
};
struct Filter : Stage {
  int taps[3] = {1, 2, 3};
  int run(unsigned k) override { return taps[k] * gain; }
};
struct Flagged : Filter {
  char flags[3] = {4, 5, 6};
  int run(unsigned k) override { return flags[k] + Filter::run(k); }
};

int main(int argc, char **) {
  Filter plain;
  Flagged flagged;
  Stage *stages[] = {&plain, &flagged};
  for (Stage *stage : stages)
    printf("%d\n", stage->run(argc));
  Flagged *made = new Flagged;
  printf("%d\n", made->Flagged::run(argc + 1));
  made->Flagged::~Flagged();
  operator delete(made);
}
