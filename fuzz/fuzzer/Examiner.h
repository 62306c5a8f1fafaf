//===- Examiner.h - Judge one input of the fuzzer -------------------------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_EXAMINER_H
#define RMSTRUCT_FUZZ_FUZZER_EXAMINER_H

#include "oracle/Oracle.h"

#include "llvm/ADT/StringMap.h"

namespace rmstruct {

/// Runs the pipeline in this process, where libFuzzer sees its coverage, crashes and hangs.
/// Programs run in limited children.
class Examiner {
public:
  struct Totals {
    uint64_t Examined = 0;
    uint64_t Invalid = 0;
    uint64_t Compared = 0;
    uint64_t Inconclusive = 0;
    /// The pass did not take the options that came with the module.
    uint64_t Refused = 0;
    /// The inputs that it took, by "whole-program", "library", "top" and "hardware".
    Tally Modes;
    /// The first run of the pipeline, without any check: what an empty pass would save.
    Times InPass;
  };

  /// Unless \p Passes is empty, it replaces the pipeline that an input names. \p InChild is called
  /// in each child, before it runs a program.
  static llvm::Expected<Examiner> create(llvm::ArrayRef<std::string> Plugins, std::string Passes,
                                         bool AnyPass, JitExecutor::Transform InChild);

  /// Nothing if \p IR is not a valid module, or names options that the pass does not take.
  llvm::Expected<std::optional<Judgement>> examine(llvm::StringRef IR);

  const Totals &totals() const { return Done; }

private:
  Examiner(PassRunner Tested, JitExecutor Jit, LliExecutor Lli)
      : Judge(std::move(Tested), Jit), Jit(std::move(Jit)), Lli(std::move(Lli)) {}

  llvm::Expected<Judgement> compare(Trial &T, const PassResult &Flattened, llvm::StringRef Seed);

  Oracle Judge;
  JitExecutor Jit;
  /// It must agree before a mismatch is reported.
  LliExecutor Lli;
  std::string Passes;
  bool AnyPass = false;
  /// By source file name, which a mutant inherits along with the behaviour of its seed.
  llvm::StringMap<Behaviour> Remembered;
  Totals Done;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_EXAMINER_H
