//===- Triage.h - From a failing module to evidence -----------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_TRIAGE_H
#define RMSTRUCT_FUZZ_TRIAGE_TRIAGE_H

#include "fuzz/triage/Checker.h"

namespace rmstruct {

struct ReductionBudget {
  /// For the module. Zero leaves it as it is.
  double Seconds = 300;
  /// For the source, with C-Vise. Zero leaves it as it is.
  double SourceSeconds = 0;
};

/// What the sanitizers report about the source of \p Case; nothing if they are content.
llvm::Expected<std::string> findUndefinedBehaviour(const Evidence &Case);

/// Records in \p Case that \p IR gives \p Result.
llvm::Error recordFailure(Evidence &Case, llvm::StringRef IR, const Judgement &Result);

/// Reduces \p Case, and brings its cause and its outputs up to date.
llvm::Error reduceFailure(const Checker &Tools, Evidence &Case, const ReductionBudget &Budget);

/// Whether \p Source, built as that of \p Case was, shows its fault and no undefined behaviour.
llvm::Expected<bool> sourceShowsFault(const Checker &Tools, Evidence Case, llvm::StringRef Source);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_TRIAGE_H
