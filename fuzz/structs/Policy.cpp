//===- Policy.cpp - The table of policies ---------------------------------===//

#include "fuzz/structs/Generator.h"
#include "fuzz/structs/Units.h"

#include <algorithm>

namespace rmstruct::structs {

Choices::Choices(const Policy &Bias, uint64_t Seed)
    : Random(Seed), Bias(Bias), IsCxx(percent(Bias.Cxx)) {
  using enum Feature;
  // Small programs have few features, so that one fault does not hide the others.
  const unsigned Richness = isLarge() ? between(15, 50) : pick({0, 4, 8, 14, 24});
  const unsigned RarerBy = isLarge() ? 12 : 7;
  for (size_t F = 0; F < Enabled.size(); ++F)
    Enabled[F] = below(Feature(F) < FirstRare ? 100 : 100 * RarerBy) < Richness;
  Enabled.set(size_t(Always));
  for (const Feature F : Bias.Likely)
    if (percent(50))
      Enabled.set(size_t(F));
  for (const Feature F : Bias.Favoured)
    Favoured.set(size_t(F));
  Enabled |= Favoured;

  const std::vector<Feature> OnlyInC = {AddressSpaces, Overlays};
  const std::vector<Feature> OnlyInCxx = {Classes,     CountedNew, MemberPointers, Methods,
                                          ReplacedNew, Streams,    Tags,           VirtualCalls};
  for (const Feature F : IsCxx ? OnlyInC : OnlyInCxx)
    Enabled.reset(size_t(F));
  // A replaced `new` has no form for alignments, and would clash with the library's headers.
  if (has(ReplacedNew))
    Enabled.reset(size_t(OverAligned)).reset(size_t(InterruptedCalls));
  Favoured &= Enabled;
}

static const std::vector<Policy> &allPolicies() {
  using enum Feature;
  using enum Unit;
  // clang-format off
  static const std::vector<Policy> Table = {
    // Name                Writes       C++ Weight Favoured; likely
    {"mixed",              LargeProgram,   0, 4},
    {"mixed-classes",      LargeProgram, 100, 1, {}, {Classes, Exceptions, Methods}},
    {"kernel",             Kernel,        50, 8, {}, {Classes, Overlays, LikeCopies}},
    {"pointer-kernel",     Kernel,        30, 1, {StoredPointers}, {Exceptions, FunctionTables}},
    {"bit-field-kernel",   Kernel,        25, 2, {BitFields}, {LikeCopies}},
    {"narrow-kernel",      Kernel,        60, 3, {NarrowIntegers}, {LikeCopies, StartUp}},
    {"stream-kernel",      Kernel,       100, 4, {Streams}, {Tags, BitFields, Classes, Pragmas}},
    {"format-kernel",      Kernel,        10, 1, {Formats}},
    {"dynamic-kernel",     Kernel,       100, 1, {VirtualCalls, HeapNodes}},
    {"walk-kernel",        Kernel,        10, 1, {Walks}, {ArrayMembers, ChosenPlaces}},
    {"pragma-kernel",      Kernel,        60, 2, {Pragmas}, {Streams, LoopNests}},
    {"stateful-kernel",    Kernel,        75, 2, {StaticState, StartUp}, {Methods, NarrowIntegers}},
    {"simulation-kernel",  Kernel,        60, 2, {SimulationCode}, {Heap, Arithmetic}},
    {"member-kernel",      Kernel,       100, 2, {Methods, MemberPointers}, {Classes}},
    {"arithmetic-kernel",  Kernel,        30, 3, {Arithmetic}, {InexactFloats, LoopNests, StartUp}},
    {"thread-kernel",      Kernel,        20, 1, {Threads}},
    {"exception-kernel",   Kernel,        70, 1, {Exceptions}, {Classes}},
    {"library",            Library,       30, 2, {},
                           {Classes, FunctionTables, Heap, References, StoredPointers}},
    {"classes",            WholeProgram, 100, 2, {Classes}, {Exceptions, MemberPointers, Methods}},
    {"member-pointers",    WholeProgram, 100, 1, {MemberPointers}, {Classes}},
    {"exceptions",         WholeProgram,  85, 2, {Exceptions}, {Classes}},
    {"virtual-calls",      WholeProgram, 100, 2, {VirtualCalls}},
    {"replaced-new",       WholeProgram, 100, 1, {ReplacedNew, Heap}},
    {"counted-new",        WholeProgram, 100, 1, {CountedNew}, {OverAligned}},
    {"heap-nodes",         WholeProgram,  35, 1, {HeapNodes}},
    {"pooled-nodes",       WholeProgram,  10, 1, {Lists}, {Heap, Recursion, StoredPointers}},
    {"escapes",            WholeProgram,  10, 1, {Escapes, RunTimeBytes}, {DenseRecords, Varargs}},
    {"huge-blocks",        WholeProgram,  10, 1, {HugeBlocks}, {Heap}},
    {"trailing-array",     WholeProgram,   0, 1, {TrailingArrays}},
    {"flexible-member",    WholeProgram,   0, 1, {FlexibleMembers}},
    {"first-member",       WholeProgram,   0, 1, {FirstMembers, ArrayMembers, DenseRecords}},
    {"container-of",       WholeProgram,   0, 1, {ContainerOf, ArrayMembers}, {DenseRecords}},
    {"offsets",            WholeProgram,   0, 1, {Offsets, ArrayMembers, DenseRecords}},
    {"fences",             WholeProgram,  10, 2, {Fences, ArrayMembers, DenseRecords}},
    {"past-the-end",       WholeProgram,   0, 1, {PastTheEnd, ArrayMembers}, {DenseRecords}},
    {"restrict",           WholeProgram,   0, 1, {Restrict}},
    {"small-results",      WholeProgram,   0, 1, {SmallResults}},
    {"over-aligned",       WholeProgram,   0, 1, {OverAligned}},
    {"annotations",        WholeProgram,   0, 1, {Annotations}},
    {"address-spaces",     WholeProgram,   0, 1, {AddressSpaces}},
    {"callbacks",          WholeProgram,   0, 1, {SortCallbacks}, {OverAligned}},
    {"handovers",          WholeProgram,   0, 1, {Handovers}},
    {"whole-records",      WholeProgram,   0, 1, {WholeRecords}, {DenseRecords}},
    {"interrupted-calls",  WholeProgram,  35, 1, {InterruptedCalls}},
    {"formats",            WholeProgram,   0, 1, {Formats}},
    {"leading-string",     WholeProgram,   0, 1, {Strings}},
    {"floating-point",     WholeProgram,  15, 3, {InexactFloats, Floats}, {LoopNests}},
    {"arithmetic",         WholeProgram,  15, 2, {Arithmetic}, {BitFields, LoopNests}},
    {"overlapping-stores", WholeProgram,  15, 4, {OverlappingStores, DenseRecords}, {Punning}},
    {"loop-nests",         WholeProgram,  15, 2, {LoopNests}, {Arithmetic, InexactFloats}},
  };
  // clang-format on
  return Table;
}

} // namespace rmstruct::structs

namespace rmstruct {

std::vector<std::string_view> policyNames() {
  std::vector<std::string_view> Names;
  for (const structs::Policy &Each : structs::allPolicies())
    Names.push_back(Each.Name);
  return Names;
}

std::string_view policyInTurn(uint64_t Seed) {
  std::vector<std::string_view> Turns;
  for (const structs::Policy &Each : structs::allPolicies())
    Turns.insert(Turns.end(), Each.Weight, Each.Name);
  // Neighbouring seeds then differ in kind.
  return Turns[Random(0).shuffled(Turns.size())[Seed % Turns.size()]];
}

GeneratedProgram generateWithPolicy(std::string_view Name, uint64_t Seed) {
  const auto Chosen = std::ranges::find(structs::allPolicies(), Name, &structs::Policy::Name);
  // Without the name, one seed would give every policy the same records.
  for (const char Letter : Name)
    Seed = Random(Seed + Letter).bits();
  structs::Program P(*Chosen, Seed);
  structs::writeUnit(P);
  return P.finish();
}

} // namespace rmstruct
