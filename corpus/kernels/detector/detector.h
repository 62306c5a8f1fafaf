// A sliding-window object detector: a cascade of box features over an image pyramid.
#ifndef DETECTOR_H
#define DETECTOR_H

#include <stdint.h>

#define IMAGE_WIDTH 80
#define IMAGE_HEIGHT 60
#define IMAGE_PIXELS (IMAGE_WIDTH * IMAGE_HEIGHT)
#define WINDOW_SIDE 12
#define MAX_STAGES 4
#define MAX_FEATURES 12
#define MAX_DETECTIONS 8

typedef struct {
  int x, y;
} Point;

typedef struct {
  int width, height;
} Size;

typedef struct {
  Point origin;
  Size size;
} Rect;

typedef struct {
  uint8_t red, green, blue;
} Rgb;

// A rectangle within the window, and the factor on the sum of its pixels.
typedef struct {
  uint8_t x, y, width, height;
  int8_t weight;
} Patch;

typedef struct {
  Patch patches[3];
  uint8_t patch_count;
  int16_t threshold; // In units of the window's standard deviation.
  int16_t vote_below, vote_above;
} Feature;

typedef struct {
  uint8_t first_feature, feature_count;
  int16_t pass_mark;
} Stage;

typedef struct {
  Size min_size, max_size;
  Point stride;
  uint16_t growth; // The scale between pyramid levels, in 1/256; above 256.
  uint8_t stage_count;
  uint8_t min_neighbours;
} Search;

typedef struct {
  Rect box;
  int16_t score;
  uint8_t neighbours;
} Detection;

typedef struct {
  int detections;
  int windows;
  int too_flat;
  int rejected_by_stage[MAX_STAGES];
} Summary;

// Fills the first summary->detections entries of `found`, best score first.
void detect(const Rgb image[IMAGE_PIXELS], const Stage stages[MAX_STAGES],
            const Feature features[MAX_FEATURES], const Search *search,
            Detection found[MAX_DETECTIONS], Summary *summary);

#endif
