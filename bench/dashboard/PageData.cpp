//===- PageData.cpp - What the dashboard shows, as JSON for its script ----===//

#include "bench/dashboard/PageData.h"

#include "bench/dashboard/CampaignSummary.h"
#include "bench/history/Regression.h"
#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"

#include "llvm/Support/FileSystem.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral FuzzRecordSuffix = ".fuzz.json";
constexpr int64_t FuzzRecordFormat = 1;

struct Sources {
  std::vector<std::string> Campaigns;
  std::vector<std::string> BenchRecords;
  std::vector<std::string> FuzzRecords;
  /// So that nothing counts twice, and a loop of links ends.
  std::set<sys::fs::UniqueID> Seen;

  void search(const std::string &Path);
};

} // namespace

void Sources::search(const std::string &Path) {
  const bool Folder = sys::fs::is_directory(Path);
  const bool IsFuzzRecord = Path.ends_with(FuzzRecordSuffix);
  sys::fs::UniqueID Identity;
  if ((!Folder && !isBenchRecord(Path) && !IsFuzzRecord) || sys::fs::getUniqueID(Path, Identity) ||
      !Seen.insert(Identity).second)
    return;
  if (!Folder) {
    (IsFuzzRecord ? FuzzRecords : BenchRecords).push_back(Path);
    return;
  }
  if (Campaign::existsAt(Path))
    Campaigns.push_back(Path);
  for (const std::string &Entry : entriesOf(Path))
    search(Entry);
}

/// The records that ci/fuzz writes, one for each run of a family, oldest first.
static Expected<json::Array> readFuzzRuns(ArrayRef<std::string> Files) {
  std::map<std::pair<int64_t, std::string>, json::Value> ByTime;
  for (const std::string &File : Files) {
    Expected<json::Value> Run = readVersioned(File, FuzzRecordFormat);
    if (!Run)
      return Run.takeError();
    json::Object &Fields = *Run->getAsObject();
    for (const StringRef Key :
         {"time", "seconds", "executions", "edges", "all_edges", "corpus", "crashes"})
      if (!Fields.getInteger(Key))
        return fileError(File, "damaged record: expected a number for \"" + Key + "\"");
    if (!Fields.getString("family"))
      return fileError(File, "damaged record: expected a name for \"family\"");
    Fields["date"] = localDate(*Fields.getInteger("time"));
    ByTime.try_emplace({*Fields.getInteger("time"), Fields.getString("family")->str()}, *Run);
  }
  return json::Array(make_second_range(ByTime));
}

static json::Value summarise(const Cost &Side) {
  return json::Object{{"seconds", median(Side.Seconds)},
                      {"bytes", Side.PeakBytes},
                      {"instructions", Side.Instructions}};
}

/// Every commit has its ratios. Only the latest result of each benchmark has the details.
static json::Value summarise(const std::string &Machine, ArrayRef<BenchRecord> Records) {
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
        Regressions[Name] = Change.describe();
    Commits.push_back(json::Object{{"name", Record.Commit},
                                   {"date", localDate(Record.Time)},
                                   {"ratios", std::move(Ratios)},
                                   {"regressions", std::move(Regressions)}});
  }
  return json::Object{
      {"name", Machine}, {"commits", std::move(Commits)}, {"latest", std::move(Latest)}};
}

Expected<json::Value> gatherPageData(ArrayRef<std::string> Folders, const KnownFindings &Accepted) {
  // Sorted, so that the order of the arguments decides nothing.
  std::set<std::string> Roots;
  for (const std::string &Folder : Folders) {
    // The replay commands must work from anywhere.
    SmallString<128> Absolute;
    if (const std::error_code Failure = sys::fs::real_path(Folder, Absolute))
      return fileError(Folder, "cannot read: " + Failure.message());
    if (!sys::fs::is_directory(Absolute))
      return fileError(Folder, "is not a folder");
    Roots.insert(Absolute.str().str());
  }
  Sources Found;
  for (const std::string &Root : Roots)
    Found.search(Root);

  CampaignSummary Summary(Accepted);
  Progress Status;
  for (const auto &[Index, Folder] : enumerate(Found.Campaigns)) {
    Status.show(Index, Found.Campaigns.size(), Folder);
    Expected<Campaign> Store = Campaign::read(Folder);
    if (!Store)
      return Store.takeError();
    if (Error Failure = Summary.add(*Store))
      return Failure;
  }

  std::vector<BenchRecord> Unsorted;
  for (const std::string &Path : Found.BenchRecords)
    if (Error Failure = readBenchRecord(Path).moveInto(Unsorted.emplace_back()))
      return Failure;
  json::Array Machines;
  for (const auto &[Machine, Records] : toHistory(std::move(Unsorted)))
    Machines.push_back(summarise(Machine, Records));
  Expected<json::Array> FuzzRuns = readFuzzRuns(Found.FuzzRecords);
  if (!FuzzRuns)
    return FuzzRuns.takeError();
  return json::Object{{"version", versionString()},      {"written", std::time(nullptr)},
                      {"nights", Summary.nights()},      {"findings", Summary.findings()},
                      {"fuzzing", std::move(*FuzzRuns)}, {"machines", std::move(Machines)}};
}

} // namespace rmstruct
