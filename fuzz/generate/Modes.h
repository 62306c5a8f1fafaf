//===- Modes.h - The modes that a module is flattened in ------------------===//

#ifndef RMSTRUCT_FUZZ_GENERATE_MODES_H
#define RMSTRUCT_FUZZ_GENERATE_MODES_H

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
/// Only on request: each function of each program of a corpus, with and without `hardware`.
inline constexpr llvm::StringLiteral EveryTopMode = "every-top";

/// Those of \p Allowed that suit \p Program, in a random order. One that matters more to such a
/// program is there several times.
std::vector<llvm::StringRef> drawModes(const TestProgram &Program,
                                       llvm::ArrayRef<std::string> Allowed, Dice &Roll);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_MODES_H
