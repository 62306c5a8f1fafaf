//===- Prover.h - Does one function refine another, for all inputs? -------===//
//
//   Interface -> a Machine for each side -> claims -> a decision -> a bench
//
// All of this runs in the caller's process, and may take more time than it is given.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_PROVE_PROVER_H
#define RMSTRUCT_ORACLE_PROVE_PROVER_H

#include "RmStruct/RmStruct.h"

#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace rmstruct::prove {

struct Task {
  /// Without a `Top`, the output is the work of any pass.
  Options Mode;
  /// Of processor time.
  double Seconds;
  std::optional<unsigned> Unroll;
};

/// A test bench.
struct Replay {
  /// Textual IR, which declares `Function`.
  std::string Bench;
  std::string Function;
  uint64_t Samples = 0;
  /// What it prints with the original, if the model can tell.
  std::optional<std::string> Prediction;
  /// What the model could not follow. The original may have undefined behaviour after that.
  std::string Unchecked;
};

struct Conclusion {
  enum Kind : uint8_t { Proved, Refuted, Open } Outcome;
  std::string Detail = {};
  /// The same, in words that are the same for like functions.
  std::string Cause = {};
  /// Those that the difference depends on.
  std::vector<std::string> Inputs = {};
  /// None if the difference needs a state that a few calls do not reach.
  std::optional<Replay> Witness = {};
};

/// Both are in one context, and may be changed in ways that keep their meaning.
Conclusion proveRefinement(llvm::Function &Original, llvm::Function &Output, const Task &Given);

/// Benches with random and boundary inputs, less those that the original is known not to allow.
std::vector<Replay> sampleCalls(llvm::Function &Original, llvm::Function &Output,
                                const Task &Given);

} // namespace rmstruct::prove

#endif // RMSTRUCT_ORACLE_PROVE_PROVER_H
