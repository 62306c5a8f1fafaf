// Bases, references, lambdas and new[] split. Exceptions and virtual calls stay correct.

// RUN: rm-struct %s --list | FileCheck %s
// RUN: rm-struct-check %s
// RUN: rm-struct-check -O2 %s

extern "C" int printf(const char *, ...);

struct Base { int id; short uses; };
struct Item : Base { long weight; };
struct Failure { int code; short detail; };

struct Guard {
  int &total;
  short amount;
  ~Guard() { total += amount; }
};

struct Shape {
  int side = 3;
  virtual int area() { return side * side; }
};
struct Box : Shape {
  short depth = 2;
  int area() override { return side * depth; }
};

// CHECK-DAG: split 'guard' in {{.*}}: ptr guard.total, i16 guard.amount
void risky(int &total) {
  Guard guard{total, 5};
  if (total > 0)
    throw Failure{total, 2};
}

void use(Base &base) { base.uses += base.id; }

// CHECK-DAG: split 'item' in 'main': i32 item.id, i16 item.uses, i64 item.weight
// CHECK-DAG: split 'scale' in 'main': i32 scale.argc, ptr scale.item
// CHECK-DAG: split 'many' in 'main': i32 many.id[], i16 many.uses[]
int main(int argc, char **) {
  Item item{{argc, 2}, 30};
  use(item);
  auto scale = [argc, &item](int by) { return item.weight * by + argc; };

  Base *many = new Base[argc + 1]();
  many[argc].id = 4;
  use(many[argc]);
  printf("%d %ld %d\n", item.uses, scale(2), many[argc].uses);
  delete[] many;

  int total = argc;
  try {
    risky(total);
  } catch (const Failure &failure) {
    printf("%d %d %d\n", failure.code, failure.detail, total);
  }

  Shape square;
  Box box;
  Shape *shapes[] = {&square, &box};
  printf("%d %d\n", shapes[argc - 1]->area(), shapes[argc]->area());
}
