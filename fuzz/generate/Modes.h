//===- Modes.h - The modes and options that a module is flattened with ----===//

#ifndef RMSTRUCT_FUZZ_GENERATE_MODES_H
#define RMSTRUCT_FUZZ_GENERATE_MODES_H

#include "RmStruct/RmStruct.h"
#include "fuzz/generate/Dice.h"

#include <array>

namespace rmstruct {

inline constexpr llvm::StringLiteral WholeProgramMode = "whole-program";
/// A bench is linked after the pass.
inline constexpr llvm::StringLiteral LibraryMode = "library";
/// The callers of the top function are in its module.
inline constexpr llvm::StringLiteral TopMode = "top";
/// The kernel is flattened alone, and its bench linked afterwards.
inline constexpr llvm::StringLiteral TopLinkedMode = "top-linked";
inline constexpr std::array AllModes = {WholeProgramMode, LibraryMode, TopMode, TopLinkedMode};

/// Those of \p Allowed that suit \p Program, in a random order. One that matters more to such a
/// program is there several times.
std::vector<llvm::StringRef> drawModes(const TestProgram &Program,
                                       llvm::ArrayRef<std::string> Allowed, Dice &Roll);

/// Parameters of the pass, as between the brackets of `rm-struct<...>`.
struct DrawnParameters {
  /// What makes the mode.
  std::string Needed;
  /// Each can be left out.
  std::vector<std::string> Optional;

  /// The pass with them all.
  std::string pipeline() const;
};

/// For \p M, a module of \p Program. Nothing if the mode needs a top function and none will do.
std::optional<DrawnParameters> drawParameters(const TestProgram &Program, const llvm::Module &M,
                                              llvm::StringRef Mode, Dice &Roll);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_MODES_H
