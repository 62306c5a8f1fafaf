//===- Judgement.h - Compare a flattened module with its original ---------===//
//
//   PassRunner::run or PassResult::of  ->  judge, with an Executor  ->  Judgement
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_JUDGEMENT_H
#define RMSTRUCT_ORACLE_JUDGEMENT_H

#include "oracle/pipeline/PassRunner.h"
#include "oracle/run/Executor.h"

namespace rmstruct {

/// Why a trial says nothing for or against the pipeline. The verdict is then `inconclusive`, or
/// `match` for the last two, which have passed every check that could be made.
enum class Excuse : uint8_t {
  None,
  /// The pass says that its options do not fit the module, or that the module is too large.
  Refused,
  /// LLVM's own passes fail on the original too, or change what it does. Or its code generator
  /// uses up the time.
  FaultOfLLVM,
  /// A subscript of the program leaves its array, and `assume=none` puts everything right.
  BrokenAssumption,
  /// A kernel's wrapper stops a call that its ports cannot serve. The cause is the stop's code.
  Stopped,
  NotRun,
  Unchanged,
};

/// As in "refused"; empty for none.
llvm::StringRef nameOf(Excuse Why);

inline constexpr llvm::StringLiteral ProvedLabel = "proved";
inline constexpr llvm::StringLiteral RefutedLabel = "refuted";

/// What `Check::Proof` has given. Short of a finding, it leaves the verdict as it is.
struct ProofReport {
  /// What is proved; empty unless all is.
  std::string Proved;
  /// Why not all is.
  std::string Open;
  /// By one of the two labels, or by the cause for which there is no proof.
  Tally Functions;
  /// Of a counterexample: as in "in[3].x = 7", and as textual IR.
  std::vector<std::string> Inputs;
  std::string Bench;
  /// The number of samples for which the prover has said what the original prints.
  uint64_t Predicted = 0;
};

struct Judgement {
  Verdict Outcome = Verdict::Match;
  /// The reason for the verdict, for a reader.
  std::string Detail;
  /// See `PassResult::Signature`. Each kind of false claim has one too.
  std::string Signature;
  /// The check that gave the finding; none if the pipeline fails or leaves a struct.
  std::optional<Check> Failed;
  Excuse Excused = Excuse::None;
  /// Of the excuse, in a few words that are the same for like modules.
  std::string Cause;
  /// The pipeline is not meant to flatten, so its output is not called that.
  bool AnyPass = false;
  /// Where a subscript leaves its array, as "FILE:LINE" if that is known.
  std::string Subscript;
  /// What else a reader should know, such as a check that had to be left out.
  std::vector<std::string> Notes;
  SplitStatistics Statistics;
  ProofReport Proof;
  /// Each is set if that module was run.
  std::optional<Behaviour> Original;
  std::optional<Behaviour> Flattened;
  /// Between the two of a mismatch, or between two runs of an unrepeatable original.
  std::optional<Difference> FirstDifference;

  /// Makes \p Found the verdict.
  void adopt(const Objection &Found);
  /// Drops the finding, unless it is one that \p Output gives without a run. The cause is
  /// \p Brief, or else made of the explanation.
  void excuse(const PassResult &Output, Excuse Why, const llvm::Twine &Explanation,
              llvm::StringRef Brief = "");
  /// Words the detail of a match, once both programs have run.
  void noteSameBehaviour();
  /// The fewest checks that give this finding again.
  CheckSet checksNeeded() const;
  /// "VERDICT: DETAIL", the first difference and the notes.
  std::string describe() const;
};

llvm::json::Value toJSON(const Judgement &Result);

/// The verdict as far as it can be had without running a program.
Judgement judgeWithoutRunning(const PassResult &Flattened);

/// An original that only just fits the limit must not make a timeout of the flattened module.
RunSetup withSlack(RunSetup Setup, const Behaviour &Original);

/// Runs and compares \p Original and \p Flattened. A caller that knows how the original behaves
/// passes that as \p Known, and the original is then run only to confirm a mismatch.
llvm::Expected<Judgement> judge(llvm::StringRef Original, const PassResult &Flattened,
                                const Executor &Runner, const RunSetup &Setup,
                                const Behaviour *Known = nullptr);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_JUDGEMENT_H
