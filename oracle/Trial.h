//===- Trial.h - One test of a pipeline on one program --------------------===//
//
//   Subject -> Before -> Passes -> (link Bench) -> run, with the claims checked
//                                              \-> After -> run
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_TRIAL_H
#define RMSTRUCT_ORACLE_TRIAL_H

#include "oracle/pipeline/PassRunner.h"
#include "oracle/pipeline/PipelineText.h"
#include "oracle/run/Executor.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral DefaultAfter = "default<O2>";
/// The processor time of a proof with an executor that `isForSpeed`.
inline constexpr double QuickProofSeconds = 0.5;

struct Trial {
  /// Bitcode or textual IR.
  std::string Subject;
  /// More of the program, which may be empty.
  std::string Bench = {};
  /// The passes do not see the bench. If `Bench` is empty, it is cut out of `Subject`: all that
  /// the top function, or else the visible symbols other than `main`, do not reach.
  bool LinksAfterwards = false;

  /// LLVM's own passes. What they make of the subject is the original.
  std::string Before = {};
  /// Under test. The first `rm-struct<...>` in it gives the mode; see `pipelineOf`.
  std::string Passes = DefaultPipeline.str();
  /// LLVM's own passes, for `Check::Optimised`.
  std::string After = DefaultAfter.str();
  /// `Passes` is not meant to remove structs: no census, and none of the checks of rm-struct alone.
  bool AnyPass = false;

  /// Without `Check::Behaviour`, nothing is run.
  CheckSet Checks = CheckSet::usual();
  /// Its limits also hold for the pipeline.
  RunSetup Setup = {};
  /// Gives the whole program as the front end made it at -O0, where subscripts are still to be
  /// seen. Without it, `Subject` must do. Called only to look for a broken assumption.
  std::function<llvm::Expected<std::string>()> Unoptimised = {};
  /// For `Check::Proof`: the most turns of any loop.
  std::optional<unsigned> Unroll = {};
  /// Those of the inputs, which may lead emitted source to the vendor's headers.
  std::vector<std::string> CompileFlags = {};

  bool runs() const { return Checks.has(Check::Behaviour); }
  /// Whether `Subject` is the original as it stands.
  bool isOneModule() const { return Bench.empty() && !LinksAfterwards && Before.empty(); }
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_TRIAL_H
