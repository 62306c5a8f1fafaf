// In a library, an inline function or a template that changes becomes an internal copy, so it
// cannot be confused with the unflattened one in another module.

// RUN: rm-struct --strict %s -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: clang++ -w -DUSER %s %t.ll -o %t
// RUN: exits 26 timeout 60 %t

template <class T> struct Size {
  T width, height;
  T area() const { return width * height; }
};

int square(int side);

#ifndef USER
// CHECK: define dso_local {{.*}}i32 @_Z6squarei(i32 {{[^,]*}})
// CHECK: define internal {{.*}}i32 @_ZNK4SizeIiE4areaEv(ptr %this.width, ptr %this.height)
int square(int side) {
  const Size<int> size{side, side};
  return size.area();
}
#else
int main() { return square(4) + Size<int>{2, 5}.area(); }
#endif
