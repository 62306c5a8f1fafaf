//===- Choices.h - The features and the random choices of one program -----===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_CHOICES_H
#define RMSTRUCT_FUZZ_STRUCTS_CHOICES_H

#include "fuzz/support/Random.h"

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

class Choices : public Random {
public:
  explicit Choices(uint64_t Seed) : Random(Seed) {
    unsigned Richness = between(15, 55);
    for (unsigned F = 1; F <= unsigned(Feature::Last); ++F)
      if (percent(Feature(F) < Feature::FirstObserver ? Richness : 8))
        Enabled |= uint64_t(1) << F;
  }

  bool has(Feature F) const { return (Enabled >> unsigned(F)) & 1; }
  bool uses(Feature F, unsigned Chance) { return has(F) && percent(Chance); }

private:
  uint64_t Enabled = uint64_t(1) << unsigned(Feature::Always);
};

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_CHOICES_H
