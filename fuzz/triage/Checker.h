//===- Checker.h - The oracle, set up once for many modules ---------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CHECKER_H
#define RMSTRUCT_FUZZ_TRIAGE_CHECKER_H

#include "fuzz/triage/Failure.h"
#include "oracle/Oracle.h"

namespace rmstruct {

/// Follow-ups: passes after the subject's that turn a quiet fault into a verdict.
inline constexpr llvm::StringLiteral OptimiseAfter = "default<O2>";
inline constexpr llvm::StringLiteral AlignmentAfter = "check-alignment";
/// What the original must survive before the pass is blamed for a wrong alignment.
inline constexpr llvm::StringLiteral AlignmentControl = "misalign,check-alignment";
inline constexpr llvm::StringLiteral SecondRunAfter = "unchanged-by(rm-struct<whole-program>)";

struct Checker {
  /// With the plugins of the subject.
  PassRunner Passes;
  /// Without them, since a plugin may add itself to `default<O2>`.
  PassRunner Stock;
  JitExecutor Jit;
  LliExecutor Lli;

  /// Fails if a tool or a plugin is missing, or if the pipeline does not parse.
  static llvm::Expected<Checker> create(const Subject &Tested);

  /// Applies LLVM's own \p Pipeline, which may be empty, to \p IR; nothing if LLVM fails on it.
  llvm::Expected<std::optional<std::string>> prepare(llvm::StringRef IR,
                                                     llvm::StringRef Pipeline) const;

  /// Puts \p IR through the pipeline of \p Case. Runs no program if \p Runner is null.
  llvm::Expected<Judgement> check(const Evidence &Case, llvm::StringRef IR, const Executor *Runner,
                                  const Behaviour *Known = nullptr) const;

  /// Checks \p IR as `rm-struct-check` would in the repro.sh of \p Case.
  llvm::Expected<Judgement> replay(const Evidence &Case, llvm::StringRef IR) const {
    return check(Case, IR, Case.Info.runs() ? &Lli : nullptr);
  }

  /// As `check`, but clears the follow-up of \p Case unless a finding needs it, and drops a finding
  /// for which the follow-up alone is to blame.
  llvm::Expected<Judgement> examine(Evidence &Case, llvm::StringRef IR, const Executor *Runner,
                                    const Behaviour *Known = nullptr) const;
};

/// Whether \p Result is the fault that \p Info describes, and not another.
bool isSameFault(const Failure &Info, const Judgement &Result);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CHECKER_H
