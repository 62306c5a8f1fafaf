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

/// The C-Vise that the variable RMSTRUCT_CVISE names, or else the one on PATH.
llvm::Expected<std::string> findCVise();

/// What the sanitizers report about the source of \p Case; nothing if they are content.
llvm::Expected<std::string> findUndefinedBehaviour(const Evidence &Case);

/// Makes the modules and the pipeline of \p T, which is prepared, the originals of \p Case.
llvm::Error recordTrial(Evidence &Case, const Trial &T);

/// Records in \p Case that \p T, which is prepared, gives \p Result, and finds the culprit.
llvm::Error recordFailure(const Checker &Tools, Evidence &Case, const Trial &T,
                          const Judgement &Result);

/// Checks reduced.ll again, and takes the cause from what it shows now. Returns the verdict, and
/// changes nothing unless that is still the same.
llvm::Expected<Verdict> refreshCause(const Checker &Tools, Evidence &Case);

/// Reduces \p Case, and brings its cause and its outputs up to date.
llvm::Error reduceFailure(const Checker &Tools, Evidence &Case, const ReductionBudget &Budget);

/// Lets C-Vise shrink the source of \p Case, if it has one, for up to \p Seconds.
llvm::Error reduceSource(Evidence &Case, double Seconds);

/// Whether \p Source, built as that of \p Case was, shows its fault and no undefined behaviour.
llvm::Expected<bool> sourceShowsFault(const Checker &Tools, Evidence Case, llvm::StringRef Source);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_TRIAGE_H
