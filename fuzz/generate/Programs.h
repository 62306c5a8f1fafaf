//===- Programs.h - The program of a seed, and the modules made from it ---===//
//
// Everything here is fixed by the seed and the versions of the tools.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_GENERATE_PROGRAMS_H
#define RMSTRUCT_FUZZ_GENERATE_PROGRAMS_H

#include "driver/Input.h"

#include <optional>

namespace rmstruct {

inline constexpr llvm::StringLiteral CsmithGenerator = "csmith";
inline constexpr llvm::StringLiteral StructsGenerator = "structs";

inline bool isGenerator(llvm::StringRef Name) {
  return Name == CsmithGenerator || Name == StructsGenerator;
}

struct ProgramId {
  /// One of the generators, or "file" for a user's program, whose seed is then a hash.
  std::string Generator;
  uint64_t Seed = 0;

  /// As in "csmith-17".
  std::string name() const { return Generator + "-" + std::to_string(Seed); }
};

/// The C source of \p Program; nothing if its generator fails on this seed.
llvm::Expected<std::optional<std::string>> generateProgram(const ProgramId &Program);

/// As in "csmith 2.3.0". Fails, naming the package, unless Csmith and its headers are installed.
llvm::Expected<std::string> csmithVersion();

/// LLVM's own passes that reshape memory accesses, each as a module pipeline.
llvm::ArrayRef<llvm::StringLiteral> stockPasses();

/// One way from source to a module.
struct Recipe {
  /// "O0", "O1", "O2" or "random".
  std::string Name;
  CompileOptions Compile;
  /// A pipeline of LLVM's own passes to run on clang's output; may be empty.
  std::string Preparation;
};

/// The ways in which a campaign builds \p Program. The first is plain `-O0`. The others share one
/// run of clang's front end.
std::vector<Recipe> recipesFor(const ProgramId &Program);

/// Compiles \p Source, as if from a file called \p Name, into bitcode; nothing if clang refuses.
llvm::Expected<std::optional<std::string>>
compileSource(llvm::StringRef Name, llvm::StringRef Source, const CompileOptions &Options);

/// csmith.h takes clang longer than the program that includes it. This compiles it into \p Folder,
/// once for each level of the recipes.
llvm::Error precompileCsmithHeader(llvm::StringRef Folder);

/// \p Options, made to use the header that was precompiled into \p Folder.
CompileOptions withPrecompiledHeader(CompileOptions Options, llvm::StringRef Folder);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_PROGRAMS_H
