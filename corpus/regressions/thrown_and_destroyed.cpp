// Only its destructor uses the thrown object as a struct. It keeps its layout, so it is reported.
extern "C" int printf(const char *, ...);

struct Inner {
  int tag;
  ~Inner() { printf("%d\n", tag); }
};

struct Outer {
  long first;
  Inner inner;
};

int main(int argc, char **) {
  const Outer value = {1, {argc}};
  try {
    throw value;
  } catch (...) {
  }
}
