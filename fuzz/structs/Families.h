//===- Families.h - Small random programs, each about one idiom -----------===//
//
// generateStructsProgram mixes many features in one large C program. A family
// varies one idiom in a small one, so that one fault does not hide the others.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_STRUCTS_FAMILIES_H
#define RMSTRUCT_FUZZ_STRUCTS_FAMILIES_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace rmstruct {

enum class Language { C, Cxx };

/// It takes no input, prints its state, exits with 0 and has no undefined
/// behaviour.
struct FamilyProgram {
  std::string Family;
  Language Lang = Language::C;
  /// What the pass is to flatten. It defines `main` unless there is a bench.
  std::string Source;
  /// The `main` of a kernel or a library, in the same language. It compiles alone, and
  /// `Source + Bench` is one translation unit too.
  std::string Bench;
  /// What the pass needs, as between the brackets of `rm-struct<...>`: `whole-program`, nothing
  /// for a library, or a kernel's `top` and `port`s.
  std::string Parameters;
};

std::vector<std::string_view> familyNames();

/// \p Family is one of familyNames(). The result depends on the arguments alone.
FamilyProgram generateFamilyProgram(std::string_view Family, uint64_t Seed);

/// The same, of a family that \p Seed chooses.
FamilyProgram generateFamilyProgram(uint64_t Seed);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_STRUCTS_FAMILIES_H
