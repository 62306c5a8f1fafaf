// The pipeline, once per triangle: project, cull, light, scan, depth test, write.
#include "rasteriser.h"

#define AMBIENT_LIGHT 64

typedef struct {
  uint8_t x, y;
} Point;

// Seven bytes: a triangle on the screen, with one depth for all of it.
typedef struct {
  Point a, b, c;
  uint8_t depth;
} Face;

typedef struct {
  int32_t x, y, z;
} Vector;

// The line function of an edge at the current pixel, and its change per column and per row.
typedef struct {
  int16_t value, per_column, per_row;
} Edge;

typedef struct {
  Point at;
  uint8_t depth;
  Colour colour;
} Fragment;

static uint8_t z_buffer[SCREEN_HEIGHT][SCREEN_WIDTH];

static uint8_t lower(uint8_t a, uint8_t b) { return a < b ? a : b; }
static uint8_t higher(uint8_t a, uint8_t b) { return a > b ? a : b; }
static int32_t magnitude(int32_t value) { return value < 0 ? -value : value; }

// Turns the scene so that the viewer looks along z.
static Vertex turn(Vertex v, uint8_t axis) {
  Vertex turned = v;
  if (axis == LOOK_ALONG_X) {
    turned.x = v.y;
    turned.y = v.z;
    turned.z = v.x;
  } else if (axis == LOOK_ALONG_Y) {
    turned.x = v.z;
    turned.y = v.x;
    turned.z = v.y;
  }
  return turned;
}

static Point to_screen(Vertex v) {
  Point p;
  p.x = (uint8_t)(v.x * SCREEN_WIDTH >> 8);
  p.y = (uint8_t)(v.y * SCREEN_HEIGHT >> 8);
  return p;
}

static Face project(Triangle t, uint8_t axis) {
  t.a = turn(t.a, axis);
  t.b = turn(t.b, axis);
  t.c = turn(t.c, axis);

  Face face;
  face.a = to_screen(t.a);
  face.b = to_screen(t.b);
  face.c = to_screen(t.c);
  face.depth = (uint8_t)((t.a.z + t.b.z + t.c.z) / 3);
  return face;
}

// Twice the area: positive for a clockwise face, since y grows downwards.
static int signed_area(Face face) {
  return (face.b.x - face.a.x) * (face.c.y - face.a.y) -
         (face.b.y - face.a.y) * (face.c.x - face.a.x);
}

static void flip(Face *face) {
  Point b = face->b;
  face->b = face->c;
  face->c = b;
}

static Box bounds(Face face) {
  Box box;
  box.left = lower(face.a.x, lower(face.b.x, face.c.x));
  box.top = lower(face.a.y, lower(face.b.y, face.c.y));
  box.right = higher(face.a.x, higher(face.b.x, face.c.x));
  box.bottom = higher(face.a.y, higher(face.b.y, face.c.y));
  return box;
}

// Returns whether anything of the box is left.
static int clip(Box *box, const Box *scissor) {
  box->left = higher(box->left, scissor->left);
  box->top = higher(box->top, scissor->top);
  box->right = lower(box->right, scissor->right);
  box->bottom = lower(box->bottom, scissor->bottom);
  return box->left <= box->right && box->top <= box->bottom;
}

static void grow(Box *box, Point p) {
  box->left = lower(box->left, p.x);
  box->top = lower(box->top, p.y);
  box->right = higher(box->right, p.x);
  box->bottom = higher(box->bottom, p.y);
}

static Vector between(Vertex from, Vertex to) {
  Vector v = {to.x - from.x, to.y - from.y, to.z - from.z};
  return v;
}

static Vector cross(Vector u, Vector v) {
  Vector w = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
  return w;
}

// Lambert's law with the Manhattan norm, which needs no square root.
static uint8_t brightness(Triangle t, const View *view) {
  Vector normal = cross(between(t.a, t.b), between(t.a, t.c));
  int32_t length = magnitude(normal.x) + magnitude(normal.y) + magnitude(normal.z);
  if (length == 0)
    return AMBIENT_LIGHT;
  int32_t facing = normal.x * view->light.x + normal.y * view->light.y + normal.z * view->light.z;
  return (uint8_t)(AMBIENT_LIGHT + magnitude(facing) / length * (255 - AMBIENT_LIGHT) / 128);
}

static Colour dim(Colour colour, uint8_t level) {
  colour.red = (uint8_t)(colour.red * level / 255);
  colour.green = (uint8_t)(colour.green * level / 255);
  colour.blue = (uint8_t)(colour.blue * level / 255);
  return colour;
}

static Edge edge_at(Point from, Point to, Point origin) {
  Edge edge;
  edge.per_column = (int16_t)(from.y - to.y);
  edge.per_row = (int16_t)(to.x - from.x);
  edge.value =
      (int16_t)(edge.per_column * (origin.x - from.x) + edge.per_row * (origin.y - from.y));
  return edge;
}

// Lists the pixels of the box that a clockwise face covers, and returns their number.
static int scan(Face face, Box box, Colour colour, Fragment fragments[SCREEN_PIXELS]) {
  Point origin = {box.left, box.top};
  Edge row_start[3];
  row_start[0] = edge_at(face.a, face.b, origin);
  row_start[1] = edge_at(face.b, face.c, origin);
  row_start[2] = edge_at(face.c, face.a, origin);

  int count = 0;
  for (int y = box.top; y <= box.bottom; y++) {
    Edge edges[3];
    for (int e = 0; e < 3; e++) {
      edges[e] = row_start[e];
      row_start[e].value += row_start[e].per_row;
    }
    for (int x = box.left; x <= box.right; x++) {
      int inside = 1;
      for (int e = 0; e < 3; e++) {
        inside &= edges[e].value >= 0;
        edges[e].value += edges[e].per_column;
      }
      if (inside) {
        Fragment fragment = {{(uint8_t)x, (uint8_t)y}, face.depth, colour};
        fragments[count++] = fragment;
      }
    }
  }
  return count;
}

// Keeps the fragments that are nearer than all before them, and returns their number.
static int depth_test(const Fragment fragments[SCREEN_PIXELS], int count,
                      Fragment visible[SCREEN_PIXELS]) {
  int kept = 0;
  for (int i = 0; i < count; i++) {
    uint8_t *nearest = &z_buffer[fragments[i].at.y][fragments[i].at.x];
    if (fragments[i].depth < *nearest) {
      *nearest = fragments[i].depth;
      visible[kept++] = fragments[i];
    }
  }
  return kept;
}

static void write_fragments(const Fragment visible[SCREEN_PIXELS], int count,
                            Pixel frame[SCREEN_PIXELS], Box *touched) {
  for (int i = 0; i < count; i++) {
    Pixel *pixel = &frame[visible[i].at.y * SCREEN_WIDTH + visible[i].at.x];
    pixel->colour = visible[i].colour;
    pixel->depth = visible[i].depth;
    grow(touched, visible[i].at);
  }
}

static void clear(Pixel frame[SCREEN_PIXELS], Colour background) {
  Pixel blank = {background, FAR_PLANE};
  for (int y = 0; y < SCREEN_HEIGHT; y++) {
    for (int x = 0; x < SCREEN_WIDTH; x++) {
      frame[y * SCREEN_WIDTH + x] = blank;
      z_buffer[y][x] = FAR_PLANE;
    }
  }
}

void rasterise(const Triangle triangles[MAX_TRIANGLES], const Colour paints[MAX_TRIANGLES],
               int count, const View *view, Pixel frame[SCREEN_PIXELS], RenderStats *stats) {
  static Fragment fragments[SCREEN_PIXELS];
  static Fragment visible[SCREEN_PIXELS];
  RenderStats totals = {0, 0, 0, 0, {SCREEN_WIDTH - 1, SCREEN_HEIGHT - 1, 0, 0}};

  clear(frame, view->background);
  for (int i = 0; i < MAX_TRIANGLES && i < count; i++) {
    Face face = project(triangles[i], view->axis);
    Box box = bounds(face);
    int area = signed_area(face);
    if (area == 0 || (area < 0 && view->cull_back_faces) || !clip(&box, &view->scissor)) {
      totals.culled++;
      continue;
    }
    if (area < 0)
      flip(&face);

    Colour lit = dim(paints[i], brightness(triangles[i], view));
    int covered = scan(face, box, lit, fragments);
    int kept = depth_test(fragments, covered, visible);
    write_fragments(visible, kept, frame, &totals.touched);

    totals.drawn++;
    totals.fragments += (uint32_t)covered;
    totals.hidden += (uint32_t)(covered - kept);
  }
  *stats = totals;
}
