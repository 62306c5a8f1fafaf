//===- Policy.h - The features of programs, and how a policy biases them --===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_POLICY_H
#define RMSTRUCT_FUZZ_STRUCTS_POLICY_H

#include "fuzz/support/Random.h"

#include <bitset>
#include <string_view>

namespace rmstruct::structs {

/// What a seed switches on or off for its whole program (swarm testing).
enum class Feature : uint8_t {
  Always,

  Arithmetic,
  ArrayMembers,
  Atomics,
  BitFields,
  ChosenPlaces,
  Classes,
  DenseRecords,
  Exceptions,
  Fences,
  Floats,
  FoldedIndices,
  FunctionTables,
  Heap,
  InexactFloats,
  LibraryCalls,
  LikeCopies,
  Lists,
  LongArrays,
  LoopNests,
  OverlappingStores,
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

  // These write much text, or force a pack. They are rare unless a policy asks for them.
  AddressSpaces,
  Annotations,
  ContainerOf,
  CountedNew,
  Escapes,
  FirstMembers,
  FlexibleMembers,
  Formats,
  Handovers,
  HeapNodes,
  HugeBlocks,
  InterruptedCalls,
  MemberPointers,
  Methods,
  NarrowIntegers,
  Offsets,
  OverAligned,
  PastTheEnd,
  Pragmas,
  ReplacedNew,
  Restrict,
  RunTimeBytes,
  SimulationCode,
  SmallResults,
  SortCallbacks,
  StartUp,
  StaticState,
  Streams,
  Strings,
  Tags,
  Threads,
  TrailingArrays,
  Varargs,
  VirtualCalls,
  WholeRecords,

  FirstRare = AddressSpaces,
  Last = WholeRecords,
};

/// What the pass gets. All but a whole program come with a bench.
enum class Unit : uint8_t { WholeProgram, LargeProgram, Library, Kernel };

struct Policy {
  std::string_view Name;
  Unit Writes;
  /// The chance, in percent, that a program is in C++.
  unsigned Cxx;
  /// Its share of the seeds.
  unsigned Weight;
  /// These are on, and more frequent than otherwise.
  std::vector<Feature> Favoured = {};
  /// Each of these is on in half of the programs.
  std::vector<Feature> Likely = {};
};

/// The language, the features and the random choices of one program.
class Choices : public Random {
public:
  Choices(const Policy &Bias, uint64_t Seed);

  bool isCxx() const { return IsCxx; }
  bool isLarge() const { return Bias.Writes == Unit::LargeProgram; }
  bool has(Feature F) const { return Enabled[size_t(F)]; }
  bool favours(Feature F) const { return Favoured[size_t(F)]; }
  /// A favoured feature has two tries.
  bool uses(Feature F, unsigned Chance) {
    return has(F) && (percent(Chance) || (favours(F) && percent(Chance)));
  }

  const Policy &Bias;

private:
  bool IsCxx;
  std::bitset<size_t(Feature::Last) + 1> Enabled, Favoured;
};

} // namespace rmstruct::structs

#endif // RMSTRUCT_FUZZ_STRUCTS_POLICY_H
