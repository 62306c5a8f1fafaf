//===- Oracle.h - Every check of one trial --------------------------------===//
//
// Nearly every trial passes, so that path is short: one child for the pipeline and the checks that
// need no run, one run for the behaviour and the claims, and one after the optimiser. Repeats and
// controls come only after something has differed.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_ORACLE_H
#define RMSTRUCT_ORACLE_ORACLE_H

#include "oracle/Judgement.h"
#include "oracle/Trial.h"

#include "llvm/IR/Module.h"

namespace rmstruct {

/// An error is a failure of the machine, or a trial that is malformed: IR that does not parse or
/// link, or an unknown pass.
class Oracle {
public:
  /// \p Tested has the plugins, if any. \p Jit makes the runs that look into the original.
  Oracle(PassRunner Tested, JitExecutor Jit);

  /// `flatten`, then `compare`. \p Known is how the original is expected to behave; it is then run
  /// only if something differs.
  llvm::Expected<Judgement> examine(const Trial &T, const Executor &Runner,
                                    const Behaviour *Known = nullptr) const;

  /// Runs the pipeline in a child, with the checks that need no run. If the trial runs, there is
  /// the bitcode of the whole program, bench included.
  llvm::Expected<PassResult> flatten(const Trial &T) const;
  /// The same in this process, which a faulty pass then takes down. \p M is the subject, after
  /// `Before`, in a context that has a `PassListener`.
  llvm::Expected<PassResult> flattenHere(const Trial &T, llvm::Module &M,
                                         std::unique_ptr<llvm::Module> Bench = nullptr) const;
  /// The checks that run \p Flattened, whoever made it.
  llvm::Expected<Judgement> compare(const Trial &T, const PassResult &Flattened,
                                    const Executor &Given, const Behaviour *Known = nullptr) const;

  /// The same trial without `Before`, and with a `Bench` only if it is linked afterwards: its
  /// `Subject` is just what the pipeline gets. Nothing if LLVM fails in `Before`.
  llvm::Expected<std::optional<Trial>> prepare(const Trial &T) const;
  /// The whole program without the passes under test. Nothing if LLVM fails in `Before`.
  llvm::Expected<std::optional<std::string>> originalOf(const Trial &T) const;

private:
  friend class TrialRuns;

  /// Loads the modules and runs `Before`, in a child. \p Links makes them one.
  llvm::Expected<PassResult> stage(const Trial &T, bool Links) const;
  llvm::Expected<bool> changesAgain(const Trial &T, llvm::Module &Output) const;
  void remember(uint64_t Key, const Trial &T, const Behaviour &Seen) const;

  /// A mismatch whose program a wrapper has stopped remains one only if the output so far is wrong,
  /// or if a measured run of the original shows that the stop has no cause.
  llvm::Error judgeStop(const Trial &T, const PassResult &Flattened, Judgement &Result) const;
  /// Makes `Check::Proof`, unless there is a finding already.
  llvm::Error prove(const Trial &T, const PassResult &Flattened, const Executor &Runner,
                    Judgement &Result) const;
  /// Excuses a finding for which LLVM or the program is to blame, and notes a stray subscript.
  llvm::Error explain(const Trial &T, const PassResult &Flattened, const Executor &Runner,
                      Judgement &Result) const;
  /// What \p IR does after LLVM's \p Pipeline; nothing if LLVM fails on it.
  llvm::Expected<std::optional<Behaviour>> runAfter(llvm::StringRef Pipeline, llvm::StringRef IR,
                                                    const Executor &Runner,
                                                    const RunSetup &Setup) const;
  /// Whether the passes of \p T other than rm-struct do to the original what \p Found says.
  llvm::Expected<bool> othersFailAlone(const Trial &T, const Executor &Runner,
                                       const Judgement &Found) const;
  /// The place of the first subscript that leaves its array within \p Seconds, or nothing.
  llvm::Expected<std::string> findSubscript(const Trial &T, double Seconds) const;
  llvm::Expected<bool> needsTheAssumption(Trial T, bool IsGiven, const Executor &Runner) const;

  PassRunner Tested;
  /// Without plugins, since one may add itself to `default<O2>`.
  PassRunner Stock;
  JitExecutor Jit;
  /// What recent modules did in runs that passed, by a hash of all that decides it.
  mutable std::map<uint64_t, Behaviour> Remembered;
};

/// The cause of an excuse, where LLVM's own \p Pipeline has given \p Found.
std::string causeInLLVM(llvm::StringRef Pipeline, const Judgement &Found);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_ORACLE_H
