//===- PageData.cpp - What the dashboard shows, as JSON for its scripts ---===//

#include "bench/dashboard/PageData.h"

#include "bench/dashboard/FindingCard.h"
#include "driver/Files.h"
#include "driver/JSON.h"
#include "fuzz/campaign/Examples.h"

#include <cmath>

using namespace llvm;

namespace rmstruct {

static json::Value summarise(const Cost &Side) {
  return json::Object{{"seconds", median(Side.Seconds)},
                      {"bytes", Side.PeakBytes},
                      {"instructions", Side.Instructions}};
}

/// Every commit has its ratios. Only the latest result of each benchmark has the details.
static json::Value summarise(const std::string &Machine, ArrayRef<BenchRecord> Records,
                             const Observations &Seen) {
  json::Array Commits;
  json::Object Latest;
  const std::vector<Comparisons> Changes = compareWithBaselines(Records);
  for (const auto &[Record, Judged] : zip(Records, Changes)) {
    json::Object Ratios;
    json::Object Regressions;
    for (const auto &[Name, Result] : Record.Benchmarks) {
      const double Ratio = median(Result.ratios());
      Ratios[Name] = std::round(Ratio * 1e4) / 1e4;
      Latest[Name] = json::Object{{"ratio", Ratio},
                                  {"ours", summarise(Result.Ours)},
                                  {"reference", summarise(Result.Reference)},
                                  {"phases", Result.phasesAsJSON()}};
    }
    for (const auto &[Name, Change] : Judged)
      if (Change.Direction == Trend::Slower)
        Regressions[Name] = StringRef(Change.describe()).ltrim('+').str();
    Commits.push_back(json::Object{{"name", Record.Commit},
                                   {"date", localDate(Record.Time)},
                                   {"ratios", std::move(Ratios)},
                                   {"regressions", std::move(Regressions)}});
  }
  return json::Object{{"name", Machine},
                      {"time", lastTimeOf(Records)},
                      {"retired", Seen.isRetired(lastTimeOf(Records))},
                      {"commits", std::move(Commits)},
                      {"latest", std::move(Latest)}};
}

static json::Value summarise(const NightJudgement &Verdict) {
  json::Array Concerns;
  for (const Concern &Each : Verdict.Concerns)
    Concerns.push_back(
        json::Object{{"text", toJSONText(Each.Text)}, {"anchor", toJSONText(Each.Anchor)}});
  return json::Object{{"code", static_cast<int>(Verdict.code())},
                      {"headline", Verdict.headline()},
                      {"remark", Verdict.Remark},
                      {"concerns", std::move(Concerns)}};
}

static json::Value summarise(const TrackedRegression &Each) {
  const StringRef Closed = Each.Link.empty() ? "retired" : "accepted";
  return json::Object{{"id", Each.id()},
                      {"state", Each.isOpen() ? "open" : Closed},
                      {"link", toJSONText(Each.Link)},
                      {"benchmark", Each.Benchmark},
                      {"machine", Each.Machine},
                      {"size", Each.size()},
                      {"failure", Each.Failure},
                      {"last_good", Each.LastGood},
                      {"first_bad", Each.FirstBad},
                      {"since", Each.Since}};
}

static std::string endOfLog(const NightStep &Each) {
  constexpr size_t MostBytes = 3000;
  const auto Log = expectedToOptional(readFile(Each.log()));
  const StringRef Text = Log ? (*Log)->getBuffer() : "";
  return (Text.size() > MostBytes ? Text.take_back(MostBytes).split('\n').second : Text)
      .trim()
      .str();
}

static json::Value summarise(ArrayRef<NightStep> Steps) {
  json::Array All;
  for (const NightStep &Each : Steps) {
    const bool WentWrong = is_contained(
        {StepOutcome::Failed, StepOutcome::Broken, StepOutcome::Interrupted}, Each.Outcome);
    All.push_back(json::Object{{"name", Each.Name},
                               {"outcome", nameOf(Each.Outcome)},
                               {"began", Each.Began},
                               {"time", Each.Time},
                               {"log", toJSONText(Each.log())},
                               {"tail", toJSONText(WentWrong ? endOfLog(Each) : "")}});
  }
  return All;
}

static json::Value summarise(const std::string &Date, const Totals &Sum) {
  return json::Object{{"date", Date},
                      {"programs", Sum.Programs},
                      {"checked", Sum.Checked},
                      {"judged", Sum.Judged},
                      {"verdicts", toObject(Sum.Verdicts)},
                      {"modes", toObject(Sum.Modes)},
                      {"proofs", toObject(Sum.Proofs)},
                      {"outcomes", toObject(Sum.Statistics.Outcomes)},
                      {"reasons", toObject(Sum.Statistics.Reasons)}};
}

/// Why programs and modules of the last date were not judged, the commonest cause first.
static json::Array lastCauses(const Observations &Seen) {
  if (Seen.Dates.nights().empty())
    return {};
  const Totals &Last = Seen.Dates.nights().rbegin()->second;
  std::vector<std::pair<Unjudged, uint64_t>> Causes(Last.Causes.begin(), Last.Causes.end());
  sort(Causes, [](const auto &A, const auto &B) {
    return std::tie(B.second, A.first) < std::tie(A.second, B.first);
  });
  json::Array All;
  for (const auto &[Why, Count] : Causes) {
    std::optional<Example> Kept;
    for (const Digest &Store : reverse(Seen.Campaigns))
      if (!Kept && Store.Sum.LastTime >= Last.FirstTime)
        Kept = readExample(Store.Folder, Why);
    All.push_back(json::Object{
        {"cause", toJSONText(Why.Kind + (Why.Cause.empty() ? "" : ": ") + Why.Cause)},
        {"unit", Why.Kind == "set-aside" ? "program" : "module"},
        {"count", Count},
        {"message", toJSONText(Kept ? StringRef(Kept->Message).trim().take_front(300) : "")},
        {"example", toJSONText(Kept ? Kept->Folder : "")}});
  }
  return All;
}

json::Value pageData(const Observations &Seen, const NightJudgement &Verdict, int64_t Now) {
  json::Array Jobs;
  for (const NightlyJob &Job : Seen.Jobs)
    Jobs.push_back(json::Object{{"folder", toJSONText(Job.Folder)},
                                {"night", toJSONText(Job.Steps.front().Night)},
                                {"retired", Seen.isRetired(Job.LastTime)},
                                {"steps", summarise(Job.Steps)},
                                {"earlier", summarise(Job.Earlier)}});
  json::Array Regressions;
  for (const TrackedRegression &Each : Seen.Regressions)
    Regressions.push_back(summarise(Each));
  json::Array Nights;
  for (const auto &[Date, Sum] : Seen.Dates.nights())
    Nights.push_back(summarise(Date, Sum));
  json::Array Machines;
  for (const auto &[Machine, Records] : Seen.Benchmarks)
    Machines.push_back(summarise(Machine, Records, Seen));

  const std::optional<int64_t> Deadline = deadlineOf(Seen);
  return json::Object{{"version", versionString()},
                      {"written", Now},
                      {"judgement", summarise(Verdict)},
                      {"expires", Deadline.value_or(0)},
                      {"later", Deadline ? summarise(judge(Seen, *Deadline + 1)) : nullptr},
                      {"findings", json::Array(map_range(Seen.Findings, findingCard))},
                      {"regressions", std::move(Regressions)},
                      {"jobs", std::move(Jobs)},
                      {"nights", std::move(Nights)},
                      {"causes", lastCauses(Seen)},
                      {"fuzzing", json::Array(Seen.FuzzRuns)},
                      {"machines", std::move(Machines)}};
}

} // namespace rmstruct
