// Bodies that all pull on each other: nested classes, operators, and a port that is updated in
// place.
#include <cstdio>

constexpr int bodyCount = 40;

struct Vector {
  int x, y, z;

  Vector operator-(const Vector &o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vector operator*(int by) const { return {x * by, y * by, z * by}; }
  Vector &operator+=(const Vector &o) {
    x += o.x;
    y += o.y;
    z += o.z;
    return *this;
  }
};

struct Body {
  Vector position, velocity;
  short mass;

  Vector pullOn(const Body &other) const { return (position - other.position) * mass; }
};

void kernel(Body bodies[bodyCount], Vector forces[bodyCount], Vector gravity) {
  for (int i = 0; i < bodyCount; i++) {
    forces[i] = gravity * bodies[i].mass;
    for (int j = 0; j < bodyCount; j++)
      forces[i] += bodies[j].pullOn(bodies[i]);
  }
  for (int i = 0; i < bodyCount; i++)
    bodies[i].position += bodies[i].velocity += forces[i];
}

int main() {
  Body bodies[bodyCount];
  Vector forces[bodyCount];
  for (int i = 0; i < bodyCount; i++)
    bodies[i] = {{i, 20 - i, i * i % 17}, {1, 0, -i}, static_cast<short>(1 + i % 3)};
  kernel(bodies, forces, {0, 0, -9});
  for (int i = 0; i < bodyCount; i++)
    std::printf("%d %d %d\n", bodies[i].position.x, bodies[i].velocity.y, forces[i].z);
}
