//===- Checker.h - The oracle, set up once for many modules ---------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_CHECKER_H
#define RMSTRUCT_FUZZ_TRIAGE_CHECKER_H

#include "fuzz/triage/Failure.h"
#include "oracle/Oracle.h"

namespace rmstruct {

struct Checker {
  /// With the plugins of the subject.
  PassRunner Passes;
  /// Without them, since a plugin may add itself to `default<O2>`.
  PassRunner Stock;
  JitExecutor Jit;
  LliExecutor Lli;
  Oracle Judge;
  /// See `Subject::Test`.
  std::vector<std::string> Test;

  /// Fails if a tool or a plugin is missing, or if the pipeline does not parse. Puts the
  /// subject's options of LLVM in force, so only the latest checker may be used.
  static llvm::Expected<Checker> create(const Subject &Tested);

  /// Applies LLVM's own \p Pipeline, which may be empty, to \p IR; nothing if LLVM fails on it.
  llvm::Expected<std::optional<std::string>> prepare(llvm::StringRef IR,
                                                     llvm::StringRef Pipeline) const;

  /// The whole program of \p T before its pipeline; nothing if its bench does not link.
  std::optional<std::string> wholeProgram(Trial T) const;

  /// Checks \p T on the JIT. If there is a \p Reference, an output that runs far longer counts as
  /// one that does not end, so a mismatch is still to be confirmed.
  llvm::Expected<Judgement> screen(const Trial &T, const std::optional<Behaviour> &Reference) const;

  /// Checks \p T as `rm-struct-check` would in a repro.sh.
  llvm::Expected<Judgement> replay(const Trial &T) const;
};

/// Whether \p Result is the fault that \p Info describes, and not another.
bool isSameFault(const Failure &Info, const Judgement &Result);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_CHECKER_H
