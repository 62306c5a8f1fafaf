//===- KernelCounts.h - What became of the modules with a top function ----===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_KERNELCOUNTS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_KERNELCOUNTS_H

#include "oracle/Verdict.h"

namespace rmstruct {

struct ModuleResult;

struct KernelCounts {
  uint64_t Modules = 0;
  uint64_t Matched = 0;
  /// Of those that matched: the program never calls the top function, so no wrapper has run.
  uint64_t NeverCalled = 0;
  /// By the code of the stop.
  Tally Stopped;
  uint64_t Refused = 0;
  /// Findings, a refusal without a right to it included.
  uint64_t Wrong = 0;
  uint64_t NotJudged = 0;

  void add(const ModuleResult &Result);
  /// As in "40: matched 31 (2 never called), stopped 6 (overlap 6), refused 2, wrong 1".
  std::string str() const;
};

llvm::json::Value toJSON(const KernelCounts &Counts);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_KERNELCOUNTS_H
