//===- Observations.cpp - All that some folders say about the pass --------===//

#include "bench/dashboard/Observations.h"

#include "driver/Files.h"
#include "driver/JSON.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Campaign.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

static constexpr int64_t FuzzRecordFormat = 1;
static constexpr int64_t RetirementSeconds = 30 * 24 * 3600;

namespace {

struct Sources {
  std::vector<std::string> Jobs;
  std::vector<std::string> Campaigns;
  std::vector<std::string> BenchRecords;
  std::vector<std::string> FuzzRecords;
  std::vector<std::string> SanitizerLists;
  /// So that nothing counts twice, and a loop of links ends.
  std::set<sys::fs::UniqueID> Seen;

  std::vector<std::string> *listFor(StringRef File);
  void search(const std::string &Path);
};

} // namespace

std::vector<std::string> *Sources::listFor(StringRef File) {
  const StringRef Name = sys::path::filename(File);
  if (Name == StepsFileName)
    return &Jobs;
  if (Name == "sanitizer-only")
    return &SanitizerLists;
  if (Name.ends_with(".fuzz.json"))
    return &FuzzRecords;
  return isBenchRecord(Name) ? &BenchRecords : nullptr;
}

void Sources::search(const std::string &Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !Seen.insert(Status.getUniqueID()).second)
    return;
  if (!sys::fs::is_directory(Status)) {
    if (std::vector<std::string> *List = listFor(Path))
      List->push_back(Path);
    return;
  }
  // One that has lost its campaign.json must not vanish with its findings.
  const bool IsCampaign = Campaign::existsAt(Path) || (sys::fs::exists(Path + "/results.jsonl") &&
                                                       sys::fs::exists(Path + "/failures"));
  if (IsCampaign)
    Campaigns.push_back(Path);
  for (const std::string &Entry : entriesOf(Path))
    if (!IsCampaign ||
        !is_contained({"failures", "findings", "examples"}, sys::path::filename(Entry)))
      search(Entry);
}

static Expected<Sources> findSources(ArrayRef<std::string> Folders) {
  // Sorted, so that the order of the arguments decides nothing.
  std::set<std::string> Roots;
  for (const std::string &Folder : Folders) {
    // The paths on the page must work from anywhere.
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
  return Found;
}

static Expected<json::Object> readFuzzRun(StringRef File) {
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
  return std::move(Fields);
}

/// Without copies.
static json::Array inOrderOfTime(ArrayRef<json::Object> Runs) {
  std::map<std::pair<int64_t, std::string>, json::Value> ByTime;
  for (const json::Object &Run : Runs)
    ByTime.try_emplace({*Run.getInteger("time"), Run.getString("family")->str()},
                       json::Object(Run));
  return json::Array(make_second_range(ByTime));
}

int64_t lastTimeOf(ArrayRef<BenchRecord> Records) {
  return std::ranges::max(Records, {}, &BenchRecord::LastTime).LastTime;
}

static int64_t lastTimeOf(const Observations &Seen) {
  int64_t Last = 0;
  for (const NightlyJob &Job : Seen.Jobs)
    Last = std::max(Last, Job.LastTime);
  for (const Digest &Store : Seen.Campaigns)
    Last = std::max(Last, Store.Sum.LastTime);
  for (const auto &Records : make_second_range(Seen.Benchmarks))
    Last = std::max(Last, lastTimeOf(Records));
  // One clock that is far ahead must not retire all the others.
  return std::min<int64_t>(Last, std::time(nullptr));
}

bool Observations::isRetired(int64_t Time) const { return LastTime - Time > RetirementSeconds; }

const NightlyJob *Observations::jobOf(const Digest &Store) const {
  const auto Job = find_if(Jobs, [&](const NightlyJob &Each) {
    return Store.Folder.starts_with(Each.Folder + "/nights/");
  });
  return Job == Jobs.end() ? nullptr : &*Job;
}

bool Observations::isOfLastNight(const Digest &Store, int64_t Time) const {
  if (const NightlyJob *Job = jobOf(Store))
    return Store.Folder == Job->LastCampaign && !isRetired(Job->LastTime);
  return Dates.nights().empty() || Dates.dateOf(Store, Time) >= Dates.nights().rbegin()->first;
}

std::vector<const Digest *> Observations::lastCampaigns() const {
  std::vector<const Digest *> Last;
  for (const Digest &Store : Campaigns)
    if (isOfLastNight(Store, Store.Sum.LastTime) &&
        none_of(Campaigns, [&](const Digest &Other) { return Dates.repeats(Store, Other); }))
      Last.push_back(&Store);
  return Last;
}

Expected<Observations> observe(ArrayRef<std::string> Folders, StringRef KnownFile) {
  KnownFindings Accepted;
  if (Error Failure = KnownFindings::read(KnownFile).moveInto(Accepted))
    return Failure;
  Expected<Sources> Found = findSources(Folders);
  if (!Found)
    return Found.takeError();
  Observations Seen;
  sys::fs::file_status Saved;
  Seen.AcceptedTime = sys::fs::status(KnownFile, Saved)
                          ? std::time(nullptr)
                          : sys::toTimeT(Saved.getLastModificationTime());
  Error Refusal = Error::success();
  const auto ReadEach = [&](ArrayRef<std::string> Paths, auto Read) {
    std::vector<typename decltype(Read(Paths.front()))::value_type> All;
    Progress Status;
    for (const auto &[Index, Path] : enumerate(Paths)) {
      Status.show(Index, Paths.size(), Path);
      auto One = Read(Path);
      if (One)
        All.push_back(std::move(*One));
      else if (One.template errorIsA<NewerFormat>())
        Refusal = joinErrors(std::move(Refusal), One.takeError());
      else
        Seen.Unreadable.push_back(toString(One.takeError()));
    }
    return All;
  };
  Seen.Jobs = ReadEach(Found->Jobs, readNightlyJob);
  Seen.Campaigns = ReadEach(Found->Campaigns, Digest::read);
  Seen.Benchmarks = toHistory(ReadEach(Found->BenchRecords, readBenchRecord));
  Seen.FuzzRuns = inOrderOfTime(ReadEach(Found->FuzzRecords, readFuzzRun));
  const auto SanitizerFindings = ReadEach(Found->SanitizerLists, [&](const std::string &Path) {
    return readSanitizerFindings(Path, Accepted);
  });
  if (Refusal)
    return Refusal;
  if (Error Failure = Calendar::of(Seen.Campaigns).moveInto(Seen.Dates))
    return Failure;
  Seen.LastTime = lastTimeOf(Seen);

  if (Error Failure = trackFindings(Seen, Accepted).moveInto(Seen.Findings))
    return Failure;
  for (const std::vector<TrackedFinding> &Some : SanitizerFindings)
    append_range(Seen.Findings, Some);
  orderFindings(Seen.Findings);

  for (const auto &Records : make_second_range(Seen.Benchmarks))
    for (const Regression &Each : standingRegressions(Records))
      Seen.Regressions.push_back(
          {Each, Accepted.linkOf(Each.id()).str(), Seen.isRetired(lastTimeOf(Records))});
  std::ranges::sort(Seen.Regressions, {}, [](const TrackedRegression &Each) {
    return std::tuple(!Each.isOpen(), -Each.Since, Each.Machine, Each.Benchmark);
  });
  return Seen;
}

} // namespace rmstruct
