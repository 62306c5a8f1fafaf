//===- Random.h - Choices that a seed fixes on every machine --------------===//
//
// <random>'s distributions differ between libraries, so none is used. Callers must not make two
// choices in the operands of one operator or call, whose order C++ leaves open. The elements of a
// braced list are evaluated in order.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_SUPPORT_RANDOM_H
#define RMSTRUCT_FUZZ_SUPPORT_RANDOM_H

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace rmstruct {

class Random {
public:
  explicit Random(uint64_t Seed) : State(Seed) {}

  /// The SplitMix64 sequence.
  uint64_t bits() {
    uint64_t Mixed = State += 0x9e3779b97f4a7c15;
    Mixed = (Mixed ^ (Mixed >> 30)) * 0xbf58476d1ce4e5b9;
    Mixed = (Mixed ^ (Mixed >> 27)) * 0x94d049bb133111eb;
    return Mixed ^ (Mixed >> 31);
  }

  unsigned below(uint64_t Bound) { return bits() % Bound; }
  int between(int Low, int High) { return Low + int(below(High - Low + 1)); }
  bool percent(unsigned Chance) { return below(100) < Chance; }

  template <typename T> T pick(const std::vector<T> &Items) { return Items[below(Items.size())]; }
  template <typename T> T pick(std::initializer_list<T> Items) {
    return Items.begin()[below(Items.size())];
  }

  /// The numbers below \p Count in random order.
  std::vector<unsigned> shuffled(unsigned Count) {
    std::vector<unsigned> Order(Count);
    for (unsigned I = 0; I < Count; ++I) {
      Order[I] = I;
      std::swap(Order[I], Order[below(I + 1)]);
    }
    return Order;
  }

private:
  uint64_t State;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_SUPPORT_RANDOM_H
