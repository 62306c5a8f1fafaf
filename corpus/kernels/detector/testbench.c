// Hides markers (a bright square in a dark frame) and decoys in a noisy picture, and looks for
// them.
#include "detector.h"

#include <stdio.h>

// The window is three by three cells of four pixels; a marker lights the middle cell only.
static const Feature marker_features[MAX_FEATURES] = {
    // The middle against the whole window.
    {{{4, 4, 4, 4, 9}, {0, 0, 12, 12, -1}}, 2, 240, -10, 10},
    // The middle against its row and its column.
    {{{4, 4, 4, 4, 2}, {0, 4, 4, 4, -1}, {8, 4, 4, 4, -1}}, 3, 56, -8, 9},
    {{{4, 4, 4, 4, 2}, {4, 0, 4, 4, -1}, {4, 8, 4, 4, -1}}, 3, 56, -8, 9},
    // Each quarter of the middle against the nearest corner.
    {{{4, 4, 2, 2, 4}, {0, 0, 4, 4, -1}}, 2, 24, -5, 6},
    {{{6, 4, 2, 2, 4}, {8, 0, 4, 4, -1}}, 2, 24, -5, 7},
    {{{4, 6, 2, 2, 4}, {0, 8, 4, 4, -1}}, 2, 24, -5, 8},
    {{{6, 6, 2, 2, 4}, {8, 8, 4, 4, -1}}, 2, 24, -5, 9},
};

static const Stage marker_stages[MAX_STAGES] = {{0, 1, 0}, {1, 2, 10}, {3, 4, 1}};

static const Rect markers[] = {{{5, 6}, {12, 12}}, {{48, 4}, {18, 18}}, {{14, 30}, {24, 24}}};
static const Rect decoys[] = {{{26, 8}, {16, 4}}, {{70, 26}, {4, 22}}, {{48, 38}, {14, 14}}};

static Rgb photo[IMAGE_PIXELS];

static uint8_t noisy(int value) {
  static uint32_t state = 7;
  state = state * 1664525u + 1013904223u;
  return (uint8_t)(value + (int)(state >> 28));
}

static void paint(Rect r, Rgb colour) {
  for (int y = r.origin.y; y < r.origin.y + r.size.height; y++) {
    for (int x = r.origin.x; x < r.origin.x + r.size.width; x++) {
      Rgb *pixel = &photo[y * IMAGE_WIDTH + x];
      pixel->red = noisy(colour.red);
      pixel->green = noisy(colour.green);
      pixel->blue = noisy(colour.blue);
    }
  }
}

static Rect middle_of(Rect r) {
  Size cell = {r.size.width / 3, r.size.height / 3};
  return (Rect){{r.origin.x + cell.width, r.origin.y + cell.height}, cell};
}

static int is_centred_in(Rect box, Rect target) {
  Point centre = {box.origin.x + box.size.width / 2, box.origin.y + box.size.height / 2};
  return centre.x >= target.origin.x && centre.x < target.origin.x + target.size.width &&
         centre.y >= target.origin.y && centre.y < target.origin.y + target.size.height;
}

// Prints what the search finds, and returns one bit for each marker that it located.
static int run_search(Search search) {
  Detection found[MAX_DETECTIONS] = {0};
  Summary summary;
  detect(photo, marker_stages, marker_features, &search, found, &summary);

  printf("%d windows, %d too flat, rejected by stage:", summary.windows, summary.too_flat);
  for (int s = 0; s < search.stage_count; s++)
    printf(" %d", summary.rejected_by_stage[s]);
  printf("\n");

  int located = 0;
  for (int i = 0; i < summary.detections; i++) {
    Detection d = found[i];
    printf("  %dx%d at (%d,%d), score %d, %d neighbours\n", d.box.size.width, d.box.size.height,
           d.box.origin.x, d.box.origin.y, d.score, d.neighbours);
    for (int m = 0; m < 3; m++)
      located |= is_centred_in(d.box, middle_of(markers[m])) << m;
  }
  return located;
}

int main(void) {
  const Rgb wall = {60, 70, 80}, dark = {20, 24, 16}, bright = {230, 220, 160};
  paint((Rect){{0, 0}, {IMAGE_WIDTH, IMAGE_HEIGHT}}, wall);
  for (int i = 0; i < 3; i++) {
    paint(markers[i], dark);
    paint(middle_of(markers[i]), bright);
    paint(decoys[i], bright);
  }

  Search any_size = {{12, 12}, {30, 30}, {1, 1}, 320, 3, 2};
  Search small_only = any_size;
  small_only.max_size = (Size){12, 12};

  int errors = run_search(any_size) != 7;
  errors += run_search(small_only) & 4;
  printf("%s\n", errors ? "FAILED" : "passed");
  return errors != 0;
}
