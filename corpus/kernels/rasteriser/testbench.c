// Draws an octahedron among scattered shards from three sides, and checks every frame.
#include "rasteriser.h"

#include <stdio.h>

static Triangle scene[MAX_TRIANGLES];
static Colour scene_paints[MAX_TRIANGLES];
static Pixel picture[SCREEN_PIXELS];

static const View views[] = {
    {LOOK_ALONG_Z, 1, {0, 0, SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1}, {0, 0, 0}, {90, -120, 60}},
    {LOOK_ALONG_X, 0, {0, 0, SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1}, {8, 8, 32}, {127, 30, -20}},
    {LOOK_ALONG_Y, 0, {10, 6, 33, 24}, {20, 0, 0}, {-40, 110, 70}},
};

static uint8_t next_random(void) {
  static uint32_t state = 2024;
  state = state * 1664525u + 1013904223u;
  return (uint8_t)(state >> 24);
}

static Vertex random_vertex_near(Vertex centre) {
  Vertex v;
  v.x = (uint8_t)(centre.x * 5 / 8 + next_random() * 3 / 8);
  v.y = (uint8_t)(centre.y * 5 / 8 + next_random() * 3 / 8);
  v.z = (uint8_t)(centre.z * 5 / 8 + next_random() * 3 / 8);
  return v;
}

static int build_scene(void) {
  static const Vertex poles[2] = {{128, 10, 128}, {128, 245, 128}};
  static const Vertex equator[4] = {
      {30, 128, 100}, {150, 140, 25}, {226, 128, 156}, {106, 116, 231}};
  int count = 0;
  for (int pole = 0; pole < 2; pole++) {
    for (int side = 0; side < 4; side++) {
      Triangle t = {poles[pole], equator[(side + 1 - pole) % 4], equator[(side + pole) % 4]};
      Colour paint = {255, (uint8_t)(255 - 40 * side), (uint8_t)(255 - 90 * pole)};
      scene[count] = t;
      scene_paints[count++] = paint;
    }
  }
  for (; count < 28; count++) {
    Vertex centre;
    centre.x = next_random();
    centre.y = next_random();
    centre.z = next_random();
    scene[count].a = random_vertex_near(centre);
    scene[count].b = random_vertex_near(centre);
    scene[count].c = random_vertex_near(centre);
    scene_paints[count] = (Colour){centre.z, centre.x, centre.y};
  }
  return count;
}

static void show(const Pixel *frame) {
  for (int y = 0; y < SCREEN_HEIGHT; y += 2) {
    for (int x = 0; x < SCREEN_WIDTH; x++) {
      Pixel p = frame[y * SCREEN_WIDTH + x];
      int grey = (p.colour.red + p.colour.green + p.colour.blue) / 3;
      printf("%c", p.depth == FAR_PLANE ? '.' : ":-=+*#%@"[grey / 32]);
    }
    printf("\n");
  }
}

static uint32_t frame_checksum(const Pixel *frame) {
  uint32_t sum = 0;
  for (const Pixel *p = frame; p != frame + SCREEN_PIXELS; p++)
    sum = sum * 31 + p->colour.red + 3u * p->colour.green + 5u * p->colour.blue + 7u * p->depth;
  return sum;
}

static int count_drawn_outside(const Pixel *frame, Box box) {
  int strays = 0;
  for (int y = 0; y < SCREEN_HEIGHT; y++) {
    for (int x = 0; x < SCREEN_WIDTH; x++) {
      int outside = x < box.left || x > box.right || y < box.top || y > box.bottom;
      strays += outside && frame[y * SCREEN_WIDTH + x].depth != FAR_PLANE;
    }
  }
  return strays;
}

int main(void) {
  int count = build_scene();
  int errors = 0;
  for (int v = 0; v < 3; v++) {
    RenderStats stats;
    rasterise(scene, scene_paints, count, &views[v], picture, &stats);

    show(picture);
    printf("view %d: %d drawn, %d culled, %lu fragments, %lu hidden\n", v, stats.drawn,
           stats.culled, (unsigned long)stats.fragments, (unsigned long)stats.hidden);
    printf("touched (%d,%d)-(%d,%d), checksum %08lx\n", stats.touched.left, stats.touched.top,
           stats.touched.right, stats.touched.bottom, (unsigned long)frame_checksum(picture));

    errors += stats.drawn + stats.culled != count;
    errors += count_drawn_outside(picture, views[v].scissor);
    errors += count_drawn_outside(picture, stats.touched);
  }
  printf("%s\n", errors ? "FAILED" : "passed");
  return errors != 0;
}
