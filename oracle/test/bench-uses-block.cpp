// The kernel only copies bytes into the exception. It is the bench that takes them for a struct,
// through a helper that the kernel has too, so the kernel's report leaves nothing out.
// RUN: rm-struct-check %s --top=kernel --link=before | FileCheck %s
// RUN: rm-struct-check %s -DTHROUGH_POINTER --top=kernel --link=before | FileCheck %s
// CHECK: match
struct Reading {
  short tag;
  int value;
  int &get() { return value; }
};

extern "C" int kernel(Reading given) {
  if (given.get() > 3)
    throw given;
  return given.tag;
}

int main(int argc, char **) {
  try {
    return kernel({1, argc + 6});
  } catch (Reading &caught) {
#ifdef THROUGH_POINTER
    auto get = &Reading::get;
    return (caught.*get)();
#else
    return caught.get();
#endif
  }
}
