//===- DrawnOptions.h - Options of the pass that fit a given module -------===//
//
// Names come from the module, and sizes from a run of the program. So any program can take any
// option, and behaves the same with it, or is stopped by the wrapper.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_GENERATE_DRAWNOPTIONS_H
#define RMSTRUCT_FUZZ_GENERATE_DRAWNOPTIONS_H

#include "RmStruct/RmStruct.h"
#include "fuzz/support/Random.h"
#include "oracle/kernel/Measure.h"

namespace rmstruct {

struct DrawnOptions {
  Options Sure;
  /// More parameters, as between the brackets of `rm-struct<...>`. The pass may refuse each.
  std::vector<std::string> Guessed;
  /// Whether a refusal of `Sure` alone is a fault.
  bool MustBeAccepted = true;
  /// The program calls the top function.
  bool IsCalled = false;

  /// The pass with them all.
  std::string pipeline() const;
  /// Takes out the guess that the message \p Refusal names, or else the last.
  std::string dropGuess(llvm::StringRef Refusal);
};

struct OptionSource {
  /// What the pass gets, and a bench that is linked afterwards, if any.
  llvm::Module &Subject;
  const llvm::Module *Bench = nullptr;
  /// Runs \p Program, the two as one module. Null if they cannot be run.
  const JitExecutor *Jit = nullptr;
  llvm::StringRef Program = {};
  RunSetup Setup = {};
};

/// Whether a pipeline can name \p F as the top, be it to have that refused.
bool canBeNamedAsTop(const llvm::Function &F);

/// The symbol of a function that the pass must take as the top; empty if \p M has none. Those that
/// are called with pointers are the likeliest, and then large ones.
std::string drawTop(const llvm::Module &M, Random &Choose);

/// Adds to \p Stated the extents that it and the source leave open, and nothing else.
llvm::Expected<DrawnOptions> withExtents(const OptionSource &From, Options Stated);

/// Adds those, and a random choice of all other options that suit the mode of \p Stated.
llvm::Expected<DrawnOptions> drawOptions(const OptionSource &From, Options Stated, Random &Choose);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_DRAWNOPTIONS_H
