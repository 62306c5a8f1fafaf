//===- Regression.cpp - Tell a slowdown from noise ------------------------===//

#include "bench/history/Regression.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

#include <cmath>
#include <numbers>

using namespace llvm;

namespace rmstruct {

/// The chance of a false alarm in a whole record. Its benchmarks share it.
static constexpr double Significance = 0.05;
/// Whole runs drift by a few percent, which repetitions within a run do not reveal.
static constexpr double SmallestChange = 1.08;
/// Well under the above, so that one lucky run does not end a regression.
static constexpr double Recovered = 1.04;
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

static BaselineComparison compare(const Measurement &Result, ArrayRef<const Measurement *> Baseline,
                                  double Level) {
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

/// The last records show a step. The first show a creep, which the last would follow.
static BaselineComparison compareWithBothEnds(const Measurement &Result,
                                              ArrayRef<const Measurement *> Steady, double Level) {
  const BaselineComparison Step = compare(Result, Steady.take_back(BaselineRecords), Level);
  const BaselineComparison Creep = compare(Result, Steady.take_front(BaselineRecords), Level);
  return Step.Direction == Trend::Steady && Creep.Direction == Trend::Slower ? Creep : Step;
}

std::vector<Comparisons> compareWithBaselines(ArrayRef<BenchRecord> Records) {
  std::vector<Comparisons> All;
  std::map<std::string, std::vector<const Measurement *>> Baselines;
  for (const BenchRecord &Record : Records) {
    Comparisons &Judged = All.emplace_back();
    const double Tests = count_if(make_second_range(Record.Benchmarks), canJudge);
    for (const auto &[Name, Result] : Record.Benchmarks) {
      if (Result.Ours.Seconds.size() < MinimumRepetitions)
        continue;
      std::vector<const Measurement *> &Baseline = Baselines[Name];
      // Another size means another workload, as after a change to a generator.
      if (!Baseline.empty() &&
          Baseline.back()->Reference.Instructions != Result.Reference.Instructions)
        Baseline.clear();
      if (!Baseline.empty() && canJudge(Result)) {
        Judged[Name] = compareWithBothEnds(Result, Baseline, Significance / Tests);
        if (Judged[Name].Direction != Trend::Steady)
          Baseline.clear();
      }
      Baseline.push_back(&Result);
    }
  }
  return All;
}

std::string acceptableId(StringRef Kind, StringRef Key) {
  return Kind.str() + "-" + utohexstr(xxh3_64bits(Key) >> 40, /*LowerCase=*/true, /*Width=*/6);
}

std::string Regression::id() const {
  return acceptableId(
      "slower", join_items("\n", Benchmark, Machine, FirstBad, Failure.empty() ? "" : "fails"));
}

std::string Regression::size() const {
  return Failure.empty() ? formatv("+{0:P1}", (Change.After / Change.Before) - 1).str() : "fails";
}

std::string Regression::describe() const {
  return Benchmark + (Failure.empty() ? " has been slower (" + size() + ")" : " has failed") +
         " on " + Machine + " since " + FirstBad;
}

std::vector<Regression> standingRegressions(ArrayRef<BenchRecord> Records) {
  std::vector<Regression> Standing;
  std::map<std::string, std::string> LastGood;
  const std::vector<Comparisons> Changes = compareWithBaselines(Records);
  for (const auto &[Record, Judged] : zip(Records, Changes)) {
    for (Regression &Each : Standing)
      if (const auto Now = Record.Benchmarks.find(Each.Benchmark);
          Now != Record.Benchmarks.end() && Now->second.Ours.Seconds.size() >= MinimumRepetitions)
        Each.Change.After = median(Now->second.ratios());
    const std::map<std::string, Measurement> &Results = Record.Benchmarks;
    erase_if(Standing, [&](const Regression &Each) {
      return Each.Failure.empty() ? Each.Change.After < Each.Change.Before * Recovered
                                  : Results.contains(Each.Benchmark);
    });

    for (const auto &[Name, Change] : Judged)
      if (Change.Direction == Trend::Slower)
        Standing.push_back(
            {Name, Record.Machine, LastGood[Name], Record.Commit, Record.Time, Change, ""});
    for (const auto &[Name, Why] : Record.Failures) {
      const StringRef Failing = Name;
      if (none_of(Standing, [&](const Regression &Each) {
            return Each.Benchmark == Failing && !Each.Failure.empty();
          }))
        Standing.push_back(
            {Name, Record.Machine, LastGood[Name], Record.Commit, Record.Time, {}, Why});
    }
    // A commit that could not be judged is not known to be good.
    for (const auto &[Name, Result] : Results)
      if (Result.Ours.Seconds.size() >= MinimumRepetitions)
        LastGood[Name] = Record.Commit;
  }
  return Standing;
}

} // namespace rmstruct
