//===- Choices.h - Every random decision behind one program ---------------===//
//
// A seed must give the same text with any compiler and library. So nothing here uses <random>'s
// distributions, and callers never make two choices in the operands of one operator or call,
// whose order C++ leaves open. The elements of a braced list are evaluated in order.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_CHOICES_H
#define RMSTRUCT_FUZZ_STRUCTS_CHOICES_H

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace rmstruct::structs {

/// What a seed switches on or off for its whole program (swarm testing).
enum class Feature {
  Always,

  Atomics,
  BitFields,
  ChosenPlaces,
  Floats,
  FoldedIndices,
  FunctionTables,
  Heap,
  LibraryCalls,
  LikeCopies,
  Lists,
  LongArrays,
  Overlays,
  PackedStructs,
  PartialCopies,
  PartlySetStructs,
  Punning,
  Recursion,
  References,
  StoredPointers,
  UnlikeCopies,
  VariableLengthArrays,
  Variants,
  Volatile,
  Walks,
  WideTypes,

  // These can observe a layout and so force a pack. They are rare, to leave most structs
  // splittable.
  ContainerOf,
  Escapes,
  RunTimeBytes,
  Varargs,

  FirstObserver = ContainerOf,
  Last = Varargs,
};

class Choices {
public:
  explicit Choices(uint64_t Seed) : State(Seed) {
    unsigned Richness = between(15, 55);
    for (unsigned F = 1; F <= unsigned(Feature::Last); ++F)
      if (percent(Feature(F) < Feature::FirstObserver ? Richness : 8))
        Enabled |= uint64_t(1) << F;
  }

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

  bool has(Feature F) const { return (Enabled >> unsigned(F)) & 1; }
  bool uses(Feature F, unsigned Chance) { return has(F) && percent(Chance); }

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
  uint64_t Enabled = uint64_t(1) << unsigned(Feature::Always);
};

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_CHOICES_H
