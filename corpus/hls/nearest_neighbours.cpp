// A k-nearest-neighbour classifier on a bounded heap, with functors, iterators and std::pair.
#include <array>
#include <cstdint>
#include <cstdio>
#include <utility>

constexpr int classes = 3;

struct Example {
  std::array<int8_t, 5> features;
  uint8_t label;
};

struct Neighbour {
  int32_t distance;
  const Example *example;

  bool operator<(const Neighbour &other) const { return distance < other.distance; }
};

// Keeps the smallest items offered; the largest of them is at the root.
template <class T, int Capacity> class BoundedHeap {
  std::array<T, Capacity> items{};
  int size = 0;

  void siftUp(int i) {
    for (; i > 0 && items[(i - 1) / 2] < items[i]; i = (i - 1) / 2)
      std::swap(items[i], items[(i - 1) / 2]);
  }

  void siftDown(int i) {
    for (int child; (child = 2 * i + 1) < size; i = child) {
      if (child + 1 < size && items[child] < items[child + 1])
        child++;
      if (!(items[i] < items[child]))
        return;
      std::swap(items[i], items[child]);
    }
  }

public:
  void offer(const T &item) {
    if (size < Capacity) {
      items[size] = item;
      siftUp(size++);
    } else if (item < items.front()) {
      items.front() = item;
      siftDown(0);
    }
  }
  const T *begin() const { return items.data(); }
  const T *end() const { return items.data() + size; }
};

struct Manhattan {
  int32_t operator()(int, int difference) const {
    return difference < 0 ? -difference : difference;
  }
};

struct WeightedSquares {
  std::array<uint8_t, 5> weights;

  int32_t operator()(int axis, int difference) const {
    return weights[axis] * difference * difference;
  }
};

// Returns the winning label and its votes.
template <int K, class Metric, std::size_t N>
static std::pair<uint8_t, int> classify(const std::array<Example, N> &training, Example query,
                                        Metric metric) {
  BoundedHeap<Neighbour, K> nearest;
  for (const Example &example : training) {
    Neighbour candidate{0, &example};
    for (int axis = 0; axis < 5; axis++)
      candidate.distance += metric(axis, example.features[axis] - query.features[axis]);
    nearest.offer(candidate);
  }

  int votes[classes] = {};
  std::pair<uint8_t, int> best{0, 0};
  for (const Neighbour &neighbour : nearest) {
    uint8_t label = neighbour.example->label;
    if (++votes[label] > best.second)
      best = {label, votes[label]};
  }
  return best;
}

int main() {
  auto draw = [state = uint32_t{99}](int label) mutable {
    Example example{{}, static_cast<uint8_t>(label)};
    for (int axis = 0; axis < 5; axis++) {
      state = state * 1664525u + 1013904223u;
      example.features[axis] = static_cast<int8_t>((label + axis) % classes * 14 + (state >> 26));
    }
    return example;
  };

  static std::array<Example, 48> training;
  int drawn = 0;
  for (Example &example : training)
    example = draw(drawn++ % classes);

  for (int n = 0; n < 12; n++) {
    Example query = draw(n % classes);
    auto plain = classify<3>(training, query, Manhattan{});
    auto weighted = classify<7>(training, query, WeightedSquares{{3, 1, 2, 1, 4}});
    std::printf("%d: %d by %d votes, %d by %d votes\n", query.label, plain.first, plain.second,
                weighted.first, weighted.second);
  }
}
