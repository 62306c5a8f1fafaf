//===- PageData.cpp - What the dashboard shows, as JSON for its script ----===//

#include "bench/dashboard/PageData.h"

#include "bench/history/Regression.h"
#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Campaign.h"
#include "fuzz/triage/Report.h"

#include "llvm/Support/FileSystem.h"

#include <ctime>
#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

struct Sources {
  std::vector<std::string> Campaigns;
  std::vector<std::string> BenchRecords;
  /// So that nothing counts twice, and a loop of links ends.
  std::set<sys::fs::UniqueID> Seen;

  void search(const std::string &Path);
};

/// Sums campaigns by night, and their findings by cause.
class CampaignSummary {
public:
  Error add(const Campaign &Store);
  json::Array nights() const;
  json::Array findings();

private:
  struct Night {
    Totals Sum;
    /// A merged campaign repeats the records of its shards.
    std::map<std::string, SeedSet> Counted;
  };
  struct Sighting {
    /// The programs that showed it, by night.
    std::map<std::string, std::set<std::string>> Programs;
    json::Object Example;
  };

  Error addFinding(const Campaign &Store, const Finding &Found,
                   const std::map<std::string, std::string> &NightOfProgram);

  std::map<std::string, Night> Nights;
  std::map<std::string, Sighting> Findings;
};

} // namespace

void Sources::search(const std::string &Path) {
  const bool Folder = sys::fs::is_directory(Path);
  sys::fs::UniqueID Identity;
  if ((!Folder && !isBenchRecord(Path)) || sys::fs::getUniqueID(Path, Identity) ||
      !Seen.insert(Identity).second)
    return;
  if (!Folder) {
    BenchRecords.push_back(Path);
    return;
  }
  if (Campaign::existsAt(Path))
    Campaigns.push_back(Path);
  for (const std::string &Entry : entriesOf(Path))
    search(Entry);
}

static std::string localDate(std::time_t Time) {
  std::tm Parts = {};
  char Text[32];
  return {Text, localtime_r(&Time, &Parts) ? std::strftime(Text, sizeof Text, "%F", &Parts) : 0};
}

/// An unreduced module may have millions of lines.
static json::Value excerpt(StringRef Text) {
  constexpr size_t MostBytes = 16'000;
  if (Text.size() <= MostBytes)
    return toJSONText(Text);
  return toJSONText(Text.take_front(MostBytes).str() + "\n[the rest is in the finding's folder]");
}

Error CampaignSummary::add(const Campaign &Store) {
  // A run belongs to the date on which it began, until it pauses for hours or has lasted a day.
  constexpr int64_t Hour = 3600;
  int64_t Began = 0;
  int64_t Previous = 0;
  std::string Date;
  std::map<std::string, std::string> NightOfProgram;
  Error Unreadable = Store.forEachRecord([&](const Record &Result) {
    if (Date.empty() || std::abs(Result.Time - Previous) > 6 * Hour ||
        Result.Time - Began > 24 * Hour) {
      Began = Result.Time;
      Date = localDate(Began);
    }
    Previous = Result.Time;
    Night &Tonight = Nights[Date];
    SeedSet &Counted = Tonight.Counted[Result.Program.Generator];
    if (!Counted.contains(Result.Program.Seed)) {
      Counted.insert(Result.Program.Seed);
      Tonight.Sum.add(Result);
    }
    if (Result.failed())
      NightOfProgram[Result.Program.name()] = Date;
    return Error::success();
  });
  if (Unreadable)
    return Unreadable;
  for (const Finding &Found : Store.findings())
    if (Error Failure = addFinding(Store, Found, NightOfProgram))
      return Failure;
  return Error::success();
}

Error CampaignSummary::addFinding(const Campaign &Store, const Finding &Found,
                                  const std::map<std::string, std::string> &NightOfProgram) {
  Sighting &Known = Findings[Found.Why.id()];
  for (const Failure *Member : Found.Members)
    if (const auto Date = NightOfProgram.find(Member->Program.name()); Date != NightOfProgram.end())
      Known.Programs[Date->second].insert(Date->first);

  // A run that was killed may not have written findings/ yet.
  std::string Folder = Store.findingFolder(Found);
  if (!isFailureFolder(Folder))
    Folder = Store.failureFolder(Found.best().Program);
  if (Known.Example.getInteger("lines").value_or(INT64_MAX) <
      static_cast<int64_t>(Found.best().Lines))
    return Error::success();
  Expected<Evidence> Case = readEvidence(Folder);
  if (!Case)
    return Case.takeError();
  Known.Example = json::Object{{"id", Found.Why.id()},
                               {"title", toJSONText(Found.Why.title())},
                               {"description", excerpt(Case->Info.Description)},
                               {"reduced", Case->Info.Reduced},
                               {"lines", Case->Info.Lines},
                               {"ir", excerpt(Case->Reduced)},
                               {"replay", toJSONText(shellWords({Folder + "/repro.sh"}))}};
  return Error::success();
}

json::Array CampaignSummary::nights() const {
  json::Array All;
  for (const auto &[Date, Each] : Nights)
    All.push_back(json::Object{{"date", Date},
                               {"ended", Each.Sum.LastTime},
                               {"programs", Each.Sum.Programs},
                               {"checked", Each.Sum.Checked},
                               {"verdicts", toObject(Each.Sum.Verdicts)},
                               {"outcomes", toObject(Each.Sum.Statistics.Outcomes)},
                               {"reasons", toObject(Each.Sum.Statistics.Reasons)}});
  return All;
}

json::Array CampaignSummary::findings() {
  json::Array All;
  for (Sighting &Each : make_second_range(Findings)) {
    json::Array Dates;
    size_t Count = 0;
    for (const auto &[Date, Programs] : Each.Programs) {
      Dates.push_back(Date);
      Count += Programs.size();
    }
    Each.Example["nights"] = std::move(Dates);
    Each.Example["count"] = Count;
    All.push_back(json::Object(Each.Example));
  }
  return All;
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

Expected<json::Value> gatherPageData(ArrayRef<std::string> Folders) {
  Sources Found;
  for (const std::string &Folder : Folders) {
    // The replay commands must work from anywhere.
    SmallString<128> Absolute;
    if (const std::error_code Failure = sys::fs::real_path(Folder, Absolute))
      return fileError(Folder, "cannot read: " + Failure.message());
    if (!sys::fs::is_directory(Absolute))
      return fileError(Folder, "is not a folder");
    Found.search(Absolute.str().str());
  }

  CampaignSummary Summary;
  Progress Status;
  for (const auto &[Index, Folder] : enumerate(Found.Campaigns)) {
    Status.show(Index, Found.Campaigns.size(), Folder);
    Expected<Campaign> Store = Campaign::read(Folder);
    if (!Store)
      return Store.takeError();
    if (Error Failure = Summary.add(*Store))
      return Failure;
  }

  Expected<History> Benchmarks = readBenchRecords(Found.BenchRecords);
  if (!Benchmarks)
    return Benchmarks.takeError();
  json::Array Machines;
  for (const auto &[Machine, Records] : *Benchmarks)
    Machines.push_back(summarise(Machine, Records));
  return json::Object{{"version", versionString()},
                      {"written", std::time(nullptr)},
                      {"nights", Summary.nights()},
                      {"findings", Summary.findings()},
                      {"machines", std::move(Machines)}};
}

} // namespace rmstruct
