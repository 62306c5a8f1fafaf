//===- Regression.h - Tell a slowdown from noise --------------------------===//

#ifndef RMSTRUCT_BENCH_HISTORY_REGRESSION_H
#define RMSTRUCT_BENCH_HISTORY_REGRESSION_H

#include "bench/history/History.h"

#include "llvm/ADT/ArrayRef.h"

namespace rmstruct {

/// Fewer samples could never be significant.
inline constexpr size_t MinimumRepetitions = 5;

double median(std::vector<double> Samples);

/// The one-sided Mann-Whitney test: how likely it is that \p Later ranks this far above \p Earlier
/// if both come from one distribution, whatever its shape.
double chanceOfRankingAbove(llvm::ArrayRef<double> Later, llvm::ArrayRef<double> Earlier);

enum class Trend : uint8_t { Steady, Slower, Faster };

struct BaselineComparison {
  Trend Direction = Trend::Steady;
  /// The median ratios to the reference, of the baseline and of this record.
  double Before = 0;
  double After = 0;

  /// For example "+15.2% (0.420 to 0.484 of the reference)".
  std::string describe() const;
};

/// By benchmark. One that is new, changed, too quick or too seldom repeated to judge is left out.
using Comparisons = std::map<std::string, BaselineComparison>;

/// Judges each of one machine's \p Records against those since the last change. A change becomes
/// the new baseline, so that it marks one commit and not those that follow.
std::vector<Comparisons> compareWithBaselines(llvm::ArrayRef<BenchRecord> Records);

/// An ID of the form that a known file takes, as in "KIND-3fa2c1".
std::string acceptableId(llvm::StringRef Kind, llvm::StringRef Key);

/// A benchmark that became slower or began to fail at some commit, and has not recovered since.
struct Regression {
  std::string Benchmark;
  std::string Machine;
  /// Empty if the benchmark has failed from the start.
  std::string LastGood;
  std::string FirstBad;
  /// When `FirstBad` was first measured.
  int64_t Since = 0;
  /// From the level before `FirstBad` to the latest.
  BaselineComparison Change;
  /// Why it has no time; empty if it is only slower.
  std::string Failure;

  /// As in "slower-3fa2c1". Later commits leave it as it is.
  std::string id() const;
  /// As in "+15.2%", or "fails".
  std::string size() const;
  /// One line, with the benchmark, the size and the commit.
  std::string describe() const;
};

/// Those that stand after the last of one machine's \p Records, oldest first.
std::vector<Regression> standingRegressions(llvm::ArrayRef<BenchRecord> Records);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_HISTORY_REGRESSION_H
