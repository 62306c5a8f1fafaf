//===- Families.cpp - The table of families -------------------------------===//

#include "fuzz/structs/Families.h"

#include "fuzz/structs/families/Writers.h"

#include <algorithm>

namespace rmstruct {

using namespace families;

namespace {

struct Family {
  std::string_view Name;
  void (*Write)(Draft &);
  /// The chance, in percent, that a program is in C++.
  unsigned Cxx = 0;
  /// Its share of the seeds.
  unsigned Weight = 1;
};

constexpr Family Table[] = {
    {"kernel", writeKernel, 50, 6},
    {"bit-field-kernel", writeBitFieldKernel, 25},
    {"narrow-kernel", writeNarrowKernel, 60, 2},
    {"stream-kernel", writeStreamKernel, 100, 2},
    {"format-kernel", writeFormatKernel},
    {"dynamic-kernel", writeDynamicKernel, 100},
    {"walk-kernel", writeWalkKernel},
    {"library", writeLibrary, 30, 2},
    {"classes", writeClasses, 100, 2},
    {"virtual-calls", writeVirtualCalls, 100},
    {"replaced-new", writeReplacedNew, 100},
    {"counted-new", writeCountedNew, 100},
    {"heap-nodes", writeHeapNodes, 35},
    {"trailing-array", writeTrailingArray},
    {"flexible-member", writeFlexibleMember},
    {"first-member", writeFirstMember, 0, 2},
    {"container-of", writeContainerOf},
    {"offsets", writeOffsets},
    {"past-the-end", writePastTheEnd},
    {"restrict", writeRestrict, 0, 2},
    {"small-results", writeSmallResults},
    {"over-aligned", writeOverAligned},
    {"annotations", writeAnnotations},
    {"address-spaces", writeAddressSpaces},
    {"callbacks", writeCallbacks},
    {"handovers", writeHandovers},
    {"whole-records", writeWholeRecords},
    {"interrupted-calls", writeInterruptedCall, 35},
    {"formats", writeFormats},
    {"leading-string", writeLeadingString},
};

} // namespace

std::vector<std::string_view> familyNames() {
  std::vector<std::string_view> Names;
  for (const Family &Each : Table)
    Names.push_back(Each.Name);
  return Names;
}

FamilyProgram generateFamilyProgram(std::string_view Name, uint64_t Seed) {
  const Family &Chosen = *std::ranges::find(Table, Name, &Family::Name);
  // Without the name, one seed would give every family the same records.
  for (char Letter : Name)
    Seed = Random(Seed + Letter).bits();
  Random Choose(Seed);
  const Language Lang = Choose.percent(Chosen.Cxx) ? Language::Cxx : Language::C;
  Draft D(Lang, Choose.bits());
  D.Types.Blocks = D.pick({0, 0, 0, 25});
  Chosen.Write(D);
  return D.finish(Name);
}

FamilyProgram generateFamilyProgram(uint64_t Seed) {
  // In turn, so that even a short run meets every family.
  std::vector<std::string_view> Turns;
  for (const Family &Each : Table)
    Turns.insert(Turns.end(), Each.Weight, Each.Name);
  return generateFamilyProgram(Turns[Seed % Turns.size()], Seed);
}

} // namespace rmstruct
