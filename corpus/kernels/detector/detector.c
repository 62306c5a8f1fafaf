// Per pyramid level: shrink, integrate, slide the window. Then overlapping hits are grouped.
#include "detector.h"

#define SCALE_ONE 256
#define MIN_DEVIATION 12
#define MAX_HITS 128

// The sums over all pixels above and to the left of a position.
typedef struct {
  int32_t sum, squares;
} Moments;

typedef struct {
  Size size;
  Moments table[IMAGE_HEIGHT + 1][IMAGE_WIDTH + 1];
} IntegralImage;

typedef struct {
  uint8_t stages_passed;
  int16_t score;
} Verdict;

typedef struct {
  Detection items[MAX_HITS];
  int count;
} HitList;

typedef struct {
  Rect first; // Later hits are compared with this one.
  Rect total;
  int members;
  int16_t best_score;
} Cluster;

static Point make_point(int x, int y) {
  Point p = {x, y};
  return p;
}

static Size make_size(int width, int height) {
  Size s = {width, height};
  return s;
}

static Rect make_rect(Point origin, Size size) {
  Rect r;
  r.origin = origin;
  r.size = size;
  return r;
}

static Point translate(Point p, Point by) { return make_point(p.x + by.x, p.y + by.y); }

static Point far_corner(Rect r) {
  return translate(r.origin, make_point(r.size.width, r.size.height));
}

static int area(Size s) { return s.width * s.height; }

static int fits(Size inner, Size outer) {
  return inner.width <= outer.width && inner.height <= outer.height;
}

static Point scale_point(Point p, int times, int over) {
  return make_point(p.x * times / over, p.y * times / over);
}

static Size scale_size(Size s, int times, int over) {
  return make_size(s.width * times / over, s.height * times / over);
}

static Rect scale_rect(Rect r, int times, int over) {
  return make_rect(scale_point(r.origin, times, over), scale_size(r.size, times, over));
}

static Size overlap(Rect a, Rect b) {
  Point a_end = far_corner(a), b_end = far_corner(b);
  Point start = make_point(a.origin.x > b.origin.x ? a.origin.x : b.origin.x,
                           a.origin.y > b.origin.y ? a.origin.y : b.origin.y);
  Point end =
      make_point(a_end.x < b_end.x ? a_end.x : b_end.x, a_end.y < b_end.y ? a_end.y : b_end.y);
  if (end.x <= start.x || end.y <= start.y)
    return make_size(0, 0);
  return make_size(end.x - start.x, end.y - start.y);
}

static int same_object(Rect a, Rect b) {
  int shared = area(overlap(a, b));
  return 3 * shared > area(a.size) + area(b.size) - shared;
}

static int32_t luma(Rgb pixel) { return (pixel.red + 2 * pixel.green + pixel.blue) / 4; }

static int32_t square_root(int32_t value) {
  int32_t root = 0;
  for (int32_t bit = 1 << 14; bit != 0; bit >>= 1)
    if ((root + bit) * (root + bit) <= value)
      root += bit;
  return root;
}

// Samples the image at the given scale and integrates it in the same sweep.
static void integrate(const Rgb image[IMAGE_PIXELS], int scale, IntegralImage *level) {
  const Moments zero = {0, 0};
  level->size = scale_size(make_size(IMAGE_WIDTH, IMAGE_HEIGHT), SCALE_ONE, scale);
  for (int x = 0; x <= level->size.width; x++)
    level->table[0][x] = zero;

  for (int y = 0; y < level->size.height; y++) {
    Moments row = zero;
    level->table[y + 1][0] = zero;
    for (int x = 0; x < level->size.width; x++) {
      Point source = scale_point(make_point(x, y), scale, SCALE_ONE);
      int32_t value = luma(image[source.y * IMAGE_WIDTH + source.x]);
      row.sum += value;
      row.squares += value * value;

      Moments cell = level->table[y][x + 1];
      cell.sum += row.sum;
      cell.squares += row.squares;
      level->table[y + 1][x + 1] = cell;
    }
  }
}

static Moments subtract(Moments a, Moments b) {
  a.sum -= b.sum;
  a.squares -= b.squares;
  return a;
}

static Moments moments_in(const IntegralImage *level, Rect r) {
  Point end = far_corner(r);
  const Moments *top = level->table[r.origin.y], *bottom = level->table[end.y];
  return subtract(subtract(bottom[end.x], bottom[r.origin.x]),
                  subtract(top[end.x], top[r.origin.x]));
}

static int32_t deviation_in(const IntegralImage *level, Rect window) {
  Moments m = moments_in(level, window);
  int32_t mean = m.sum / area(window.size);
  return square_root(m.squares / area(window.size) - mean * mean);
}

static Rect place(Patch patch, Point window) {
  return make_rect(translate(window, make_point(patch.x, patch.y)),
                   make_size(patch.width, patch.height));
}

static int vote(const IntegralImage *level, const Feature *feature, Point window,
                int32_t deviation) {
  int32_t response = 0;
  for (int i = 0; i < feature->patch_count; i++) {
    Patch patch = feature->patches[i];
    response += patch.weight * moments_in(level, place(patch, window)).sum;
  }
  return response < feature->threshold * deviation ? feature->vote_below : feature->vote_above;
}

static Verdict classify(const IntegralImage *level, const Stage stages[MAX_STAGES], int stage_count,
                        const Feature features[MAX_FEATURES], Point window, int32_t deviation) {
  Verdict verdict = {0, 0};
  while (verdict.stages_passed < stage_count) {
    Stage stage = stages[verdict.stages_passed];
    int votes = 0;
    for (int i = 0; i < stage.feature_count; i++)
      votes += vote(level, &features[stage.first_feature + i], window, deviation);
    if (votes < stage.pass_mark)
      break;
    verdict.stages_passed++;
    verdict.score = (int16_t)(verdict.score + votes - stage.pass_mark);
  }
  return verdict;
}

static void record_hit(HitList *hits, Rect box, int16_t score) {
  if (hits->count < MAX_HITS) {
    Detection hit = {box, score, 1};
    hits->items[hits->count++] = hit;
  }
}

static void slide(const IntegralImage *level, int scale, const Stage stages[MAX_STAGES],
                  const Feature features[MAX_FEATURES], Search search, HitList *hits,
                  Summary *summary) {
  Point at;
  for (at.y = 0; at.y + WINDOW_SIDE <= level->size.height; at.y += search.stride.y) {
    for (at.x = 0; at.x + WINDOW_SIDE <= level->size.width; at.x += search.stride.x) {
      Rect window = make_rect(at, make_size(WINDOW_SIDE, WINDOW_SIDE));
      int32_t deviation = deviation_in(level, window);
      summary->windows++;
      if (deviation < MIN_DEVIATION) {
        summary->too_flat++;
        continue;
      }
      Verdict verdict = classify(level, stages, search.stage_count, features, at, deviation);
      if (verdict.stages_passed == search.stage_count)
        record_hit(hits, scale_rect(window, scale, SCALE_ONE), verdict.score);
      else
        summary->rejected_by_stage[verdict.stages_passed]++;
    }
  }
}

static void join(Cluster *cluster, Detection hit) {
  cluster->total.origin = translate(cluster->total.origin, hit.box.origin);
  cluster->total.size.width += hit.box.size.width;
  cluster->total.size.height += hit.box.size.height;
  cluster->members++;
  if (hit.score > cluster->best_score)
    cluster->best_score = hit.score;
}

// Keeps `found` sorted by score; the worst entry falls off a full list. Returns the new length.
static int insert_by_score(Detection found[MAX_DETECTIONS], int count, Detection detection) {
  int slot = count;
  for (; slot > 0 && found[slot - 1].score < detection.score; slot--)
    if (slot < MAX_DETECTIONS)
      found[slot] = found[slot - 1];
  if (slot < MAX_DETECTIONS)
    found[slot] = detection;
  return count < MAX_DETECTIONS ? count + 1 : count;
}

static int group(const HitList *hits, int min_neighbours, Detection found[MAX_DETECTIONS]) {
  Cluster clusters[MAX_HITS];
  int cluster_count = 0;
  for (int h = 0; h < hits->count; h++) {
    Detection hit = hits->items[h];
    int c = 0;
    while (c < cluster_count && !same_object(clusters[c].first, hit.box))
      c++;
    if (c < cluster_count)
      join(&clusters[c], hit);
    else
      clusters[cluster_count++] = (Cluster){hit.box, hit.box, 1, hit.score};
  }

  int count = 0;
  for (const Cluster *c = clusters; c < clusters + cluster_count; c++) {
    if (c->members >= min_neighbours) {
      Detection mean = {scale_rect(c->total, 1, c->members), c->best_score, (uint8_t)c->members};
      count = insert_by_score(found, count, mean);
    }
  }
  return count;
}

void detect(const Rgb image[IMAGE_PIXELS], const Stage stages[MAX_STAGES],
            const Feature features[MAX_FEATURES], const Search *search,
            Detection found[MAX_DETECTIONS], Summary *summary) {
  static IntegralImage level;
  HitList hits;
  Summary totals = {0};

  hits.count = 0;
  for (int scale = SCALE_ONE;; scale = scale * search->growth / SCALE_ONE) {
    Size object = scale_size(make_size(WINDOW_SIDE, WINDOW_SIDE), scale, SCALE_ONE);
    if (!fits(object, search->max_size) || !fits(object, make_size(IMAGE_WIDTH, IMAGE_HEIGHT)))
      break;
    if (!fits(search->min_size, object))
      continue;
    integrate(image, scale, &level);
    slide(&level, scale, stages, features, *search, &hits, &totals);
  }
  totals.detections = group(&hits, search->min_neighbours, found);
  *summary = totals;
}
