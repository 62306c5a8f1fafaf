//===- Oracle.h - Judge a flattened module against its original -----------===//
//
//   PassRunner::run or PassResult::of  ->  judge, with an Executor  ->  Judgement
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_ORACLE_H
#define RMSTRUCT_ORACLE_ORACLE_H

#include "oracle/Executor.h"
#include "oracle/PassRunner.h"

namespace rmstruct {

struct Judgement {
  Verdict Outcome = Verdict::Match;
  /// The reason for the verdict, for a reader.
  std::string Detail;
  /// See `PassResult::Signature`.
  std::string Signature;
  SplitStatistics Statistics;
  /// Each is set if that module was run.
  std::optional<Behaviour> Original;
  std::optional<Behaviour> Flattened;
  /// Between the two of a mismatch, or between two runs of an unrepeatable original.
  std::optional<Difference> FirstDifference;

  /// "VERDICT: DETAIL", and the first difference.
  std::string describe() const;
};

llvm::json::Value toJSON(const Judgement &Result);

/// The verdict as far as it can be had without running a program.
Judgement judgeWithoutRunning(const PassResult &Flattened);

/// Runs and compares \p Original and \p Flattened. A caller that knows how the original behaves
/// passes that as \p Known, and the original is then run only to confirm a mismatch.
llvm::Expected<Judgement> judge(llvm::StringRef Original, const PassResult &Flattened,
                                const Executor &Runner, const RunSetup &Setup,
                                const Behaviour *Known = nullptr);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_ORACLE_H
