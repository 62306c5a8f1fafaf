//===- Regression.cpp - Tell a slowdown from noise ------------------------===//

#include "bench/history/Regression.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <deque>
#include <numbers>

using namespace llvm;

namespace rmstruct {

/// The chance of a false alarm in a whole record. Its benchmarks share it.
static constexpr double Significance = 0.05;
/// Whole runs drift by a few percent, which repetitions within a run do not reveal.
static constexpr double SmallestChange = 1.08;
/// Below this, the state of the caches decides the time.
static constexpr double ShortestSeconds = 0.005;
static constexpr size_t BaselineRecords = 5;

double median(std::vector<double> Samples) {
  if (Samples.empty())
    return 0;
  sort(Samples);
  return (Samples[Samples.size() / 2] + Samples[(Samples.size() - 1) / 2]) / 2;
}

double chanceOfRankingAbove(ArrayRef<double> Later, ArrayRef<double> Earlier) {
  double Wins = 0;
  for (const double New : Later)
    for (const double Old : Earlier)
      Wins += New == Old ? 0.5 : New > Old;
  // The normal approximation, with a continuity correction.
  const double Pairs = Later.size() * Earlier.size();
  const double Deviation = std::sqrt(Pairs * (Later.size() + Earlier.size() + 1) / 12);
  return std::erfc((Wins - 0.5 - (Pairs / 2)) / Deviation / std::numbers::sqrt2) / 2;
}

std::string BaselineComparison::describe() const {
  return formatv("{0}{1:P1} ({2:F3} to {3:F3} of the reference)", After >= Before ? "+" : "",
                 (After / Before) - 1, Before, After);
}

static bool canJudge(const Measurement &Result) {
  return Result.Ours.Seconds.size() >= MinimumRepetitions &&
         median(Result.Ours.Seconds) >= ShortestSeconds;
}

static BaselineComparison compare(const Measurement &Result,
                                  const std::deque<const Measurement *> &Baseline, double Level) {
  std::vector<double> Old;
  for (const Measurement *Earlier : Baseline)
    append_range(Old, Earlier->ratios());
  const std::vector<double> New = Result.ratios();

  BaselineComparison Change = {Trend::Steady, median(Old), median(New)};
  if (Change.After >= Change.Before * SmallestChange && chanceOfRankingAbove(New, Old) < Level)
    Change.Direction = Trend::Slower;
  if (Change.Before >= Change.After * SmallestChange && chanceOfRankingAbove(Old, New) < Level)
    Change.Direction = Trend::Faster;
  return Change;
}

std::vector<Comparisons> compareWithBaselines(ArrayRef<BenchRecord> Records) {
  std::vector<Comparisons> All;
  std::map<std::string, std::deque<const Measurement *>> Baselines;
  for (const BenchRecord &Record : Records) {
    Comparisons &Judged = All.emplace_back();
    const double Tests = count_if(make_second_range(Record.Benchmarks), canJudge);
    for (const auto &[Name, Result] : Record.Benchmarks) {
      if (Result.Ours.Seconds.size() < MinimumRepetitions)
        continue;
      std::deque<const Measurement *> &Baseline = Baselines[Name];
      // Another size means another workload, as after a change to a generator.
      if (!Baseline.empty() &&
          Baseline.back()->Reference.Instructions != Result.Reference.Instructions)
        Baseline.clear();
      if (!Baseline.empty() && canJudge(Result)) {
        Judged[Name] = compare(Result, Baseline, Significance / Tests);
        if (Judged[Name].Direction != Trend::Steady)
          Baseline.clear();
      }
      Baseline.push_back(&Result);
      if (Baseline.size() > BaselineRecords)
        Baseline.pop_front();
    }
  }
  return All;
}

} // namespace rmstruct
