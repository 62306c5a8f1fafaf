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
/// The policy of `structs` for large programs in C.
inline constexpr llvm::StringLiteral MixedGenerator = "mixed";
inline constexpr llvm::StringLiteral CorpusOrigin = "corpus";

/// `csmith`, `structs`, and each policy of `structs`.
std::vector<std::string> generatorNames();

struct ProgramId {
  /// A generator; "corpus.NAME.HASH" for a program of a corpus; or "file" for one that was given to
  /// `reduce`, whose seed is then a hash.
  std::string Generator;
  uint64_t Seed = 0;

  /// As in "csmith-17".
  std::string name() const { return Generator + "-" + std::to_string(Seed); }
  /// The generator, "corpus" or "file".
  llvm::StringRef origin() const { return llvm::StringRef(Generator).split('.').first; }
  /// It is "corpus.NAME.HASH.FUNCTION": a program with one of its functions as the top.
  bool isOneTop() const { return llvm::StringRef(Generator).count('.') == 3; }
  /// Its first seed is the program at -O0, with debug info and no drawn option.
  bool isPlainTop() const { return isOneTop() && Seed == 1; }
};

/// A program, with what it takes to flatten and to run it.
struct TestProgram {
  /// Programs of one family tend to meet the same faults.
  std::string Family;
  /// The extension gives the language, or says that the program is IR.
  std::string SourceName;
  std::string Source;
  /// The `main` of a kernel or a library, in the same language; may be empty.
  std::string Bench = {};
  /// Parameters of the pass that the program is meant for, such as `top=F;port=in=8`.
  std::string Parameters = "whole-program";
  /// For clang.
  std::vector<std::string> Flags = {};
  /// Set if the extents of its ports are to come from their declarations.
  KernelOptions Kernel = {};
};

/// What a campaign checks for \p Program; nothing if its generator fails on this seed.
llvm::Expected<std::optional<TestProgram>> generateTestProgram(const ProgramId &Program);

/// A whole program in one C file: Csmith's, or else a mixed one. Nothing if Csmith fails.
llvm::Expected<std::optional<std::string>> generateProgram(const ProgramId &Program);

/// As in "csmith 2.3.0". Fails, naming the package, unless Csmith and its headers are installed.
llvm::Expected<std::string> csmithVersion();

/// LLVM's own passes that reshape memory accesses, each as a module pipeline.
llvm::ArrayRef<llvm::StringLiteral> stockPasses();

/// One way from source to a module.
struct Recipe {
  /// "O0", "O1", "O2", "random" or, for a corpus, "O3".
  std::string Name;
  CompileOptions Compile;
  /// A pipeline of LLVM's own passes to run on clang's output; may be empty.
  std::string Preparation;
};

/// The ways in which a campaign builds \p Program. The first is plain `-O0`. The others share one
/// run of clang's front end. A program with one top gets one of them for each seed, in turn.
std::vector<Recipe> recipesFor(const ProgramId &Program);

/// Compiles \p Source, as if from a file called \p Name, into bitcode; nothing if clang refuses,
/// and then \p Complaint gets its words.
llvm::Expected<std::optional<std::string>> compileSource(llvm::StringRef Name,
                                                         llvm::StringRef Source,
                                                         const CompileOptions &Options,
                                                         std::string *Complaint = nullptr);

/// \p Flags with the folder of each `-I` made absolute, since `compileSource` works in another.
std::vector<std::string> withAbsoluteIncludes(std::vector<std::string> Flags);

/// csmith.h takes clang longer than the program that includes it. This compiles it into \p Folder,
/// once for each level of the recipes.
llvm::Error precompileCsmithHeader(llvm::StringRef Folder);

/// \p Options, made to use the header that was precompiled into \p Folder.
CompileOptions withPrecompiledHeader(CompileOptions Options, llvm::StringRef Folder);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_GENERATE_PROGRAMS_H
