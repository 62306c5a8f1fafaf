// A flat-shaded triangle rasteriser with a z-buffer.
#ifndef RASTERISER_H
#define RASTERISER_H

#include <stdint.h>

#define SCREEN_WIDTH 48
#define SCREEN_HEIGHT 32
#define SCREEN_PIXELS (SCREEN_WIDTH * SCREEN_HEIGHT)
#define MAX_TRIANGLES 32
#define FAR_PLANE 255

typedef struct {
  uint8_t x, y, z;
} Vertex;

// Nine bytes. The front face is the one on which a, b, c run clockwise.
typedef struct {
  Vertex a, b, c;
} Triangle;

typedef struct {
  uint8_t red, green, blue;
} Colour;

typedef struct {
  Colour colour;
  uint8_t depth;
} Pixel;

typedef struct {
  uint8_t left, top, right, bottom; // Inclusive.
} Box;

typedef enum { LOOK_ALONG_Z, LOOK_ALONG_X, LOOK_ALONG_Y } ViewAxis;

typedef struct {
  uint8_t axis; // A ViewAxis.
  uint8_t cull_back_faces;
  Box scissor;
  Colour background;
  struct {
    int8_t x, y, z;
  } light;
} View;

typedef struct {
  uint16_t drawn, culled;
  uint32_t fragments, hidden;
  Box touched;
} RenderStats;

// Clears the frame and draws the first `count` triangles, each in the paint of the same index.
void rasterise(const Triangle triangles[MAX_TRIANGLES], const Colour paints[MAX_TRIANGLES],
               int count, const View *view, Pixel frame[SCREEN_PIXELS], RenderStats *stats);

#endif
