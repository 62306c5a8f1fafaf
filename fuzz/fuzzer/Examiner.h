//===- Examiner.h - Judge one input of the fuzzer -------------------------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_EXAMINER_H
#define RMSTRUCT_FUZZ_FUZZER_EXAMINER_H

#include "oracle/Times.h"
#include "fuzz/triage/Checker.h"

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
    /// The first run of the pipeline, without any check: what an empty pass would save.
    Times InPass;
  };

  /// \p InChild is called in each child, before it runs a program.
  Examiner(Checker Tools, const Subject &Tested, JitExecutor::Transform InChild);

  /// Nothing if \p IR is not a valid module.
  llvm::Expected<std::optional<Judgement>> examine(llvm::StringRef IR);

  const Totals &totals() const { return Done; }

private:
  llvm::Error runPipeline(llvm::Module &M);
  llvm::Expected<Judgement> compare(llvm::StringRef IR, const llvm::Module &Flattened);

  Checker Tools;
  JitExecutor Jit;
  std::string Pipeline;
  /// For `lli`, which must agree before a mismatch is reported.
  RunSetup Confirmation;
  /// By source file name, which a mutant inherits along with the behaviour of its seed.
  llvm::StringMap<Behaviour> Remembered;
  Totals Done;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_EXAMINER_H
