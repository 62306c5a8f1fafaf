//===- CampaignSummary.cpp - Campaigns by night, and their findings by cause ===//

#include "bench/dashboard/CampaignSummary.h"

#include "driver/Tool.h"
#include "fuzz/triage/Report.h"

#include "llvm/Support/FileSystem.h"

#include <set>

using namespace llvm;

namespace rmstruct {

std::string localDate(std::time_t Time) {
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

/// The IDs that the output of `replay --json` in the campaign's folder calls fixed. It says nothing
/// about failures that came after it.
static Expected<std::set<std::string>> readFixed(const Campaign &Store, int64_t LastFailure) {
  const std::string Path = Store.folder() + "/replay.json";
  std::set<std::string> Fixed;
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || sys::toTimeT(Status.getLastModificationTime()) < LastFailure)
    return Fixed;
  Expected<json::Value> Replay = readVersioned(Path, CampaignFormat);
  if (!Replay)
    return Replay.takeError();
  const json::Array *Findings = Replay->getAsObject()->getArray("findings");
  if (!Findings)
    return fileError(Path, "is not the output of `rm-struct-campaign replay --json`");
  for (const json::Value &Each : *Findings)
    if (const json::Object *Fields = Each.getAsObject();
        Fields && Fields->getString("state") == "fixed")
      Fixed.insert(Fields->getString("id").value_or("").str());
  return Fixed;
}

static std::string whatWasTested(const Campaign &Store) {
  const std::optional<CampaignPlan> &Plan = Store.plan();
  if (!Plan)
    return "";
  return join_items("\n", Plan->Tested.Passes, Plan->Tested.AnyPass ? "any" : "",
                    join(Plan->Tested.Plugins, " "), Plan->Commit, join(Plan->Modes, ","));
}

Error CampaignSummary::add(const Campaign &Store) {
  const std::vector<Finding> Findings = Store.findings();
  std::map<std::string, std::string> FaultOfProgram;
  for (const Finding &Found : Findings)
    for (const Failure *Member : Found.Members)
      FaultOfProgram[Member->Program.name()] = Member->Why.id() + Member->Tested.Passes;

  // A run belongs to the date on which it began, until it pauses for hours or has lasted a day.
  constexpr int64_t Hour = 3600;
  int64_t Began = 0;
  int64_t Previous = 0;
  int64_t LastFailure = 0;
  std::string Date;
  const std::string Tested = whatWasTested(Store);
  std::map<std::string, std::string> NightOfProgram;
  Error Unreadable = Store.forEachRecord([&](const Record &Result) {
    if (Date.empty() || std::abs(Result.Time - Previous) > 6 * Hour ||
        Result.Time - Began > 24 * Hour) {
      Began = Result.Time;
      Date = localDate(Began);
    }
    Previous = Result.Time;
    std::string Key = Tested + "\n" + Result.Program.Generator;
    if (Result.failed()) {
      NightOfProgram[Result.Program.name()] = Date;
      LastFailure = std::max(LastFailure, Result.Time);
      Key += "\n" + FaultOfProgram[Result.Program.name()];
    }
    Night &Tonight = Nights[Date];
    if (SeedSet &Counted = Tonight.Counted[Key]; !Counted.contains(Result.Program.Seed)) {
      Counted.insert(Result.Program.Seed);
      Tonight.Sum.add(Result);
    }
    return Error::success();
  });
  if (Unreadable)
    return Unreadable;

  Expected<std::set<std::string>> Fixed = readFixed(Store, LastFailure);
  if (!Fixed)
    return Fixed.takeError();
  for (const Finding &Found : Findings)
    if (Error Failure = addFinding(Store, Found, Fixed->contains(Found.id()), NightOfProgram))
      return Failure;
  return Error::success();
}

static json::Object describe(const Finding &Found, const Evidence &Case,
                             const std::string &Folder) {
  const Failure &Info = Case.Info;
  return json::Object{
      {"id", Found.id()},
      {"title", toJSONText(Found.cause().title())},
      {"description", excerpt(Info.Description)},
      {"culprit", toJSONText(Info.culpritText())},
      {"pipeline", toJSONText(Info.shortestPipeline())},
      {"mode", Info.mode().str()},
      {"commit", toJSONText(Info.Commit)},
      // As a number, JavaScript would round it.
      {"seed", utostr(Info.Program.Seed)},
      {"generator", toJSONText(Info.Program.Generator)},
      {"family", toJSONText(Info.Family)},
      {"recipe", toJSONText(Info.Build.Name)},
      {"lines", Info.Lines},
      {"reduction", Info.reductionText().str()},
      {"source", excerpt(Case.ReducedSource.empty() ? Case.Source : Case.ReducedSource)},
      {"bench", excerpt(Case.BenchSource)},
      {"before", excerpt(Case.Reduced)},
      {"after", excerpt(Case.Flattened)},
      {"replay", toJSONText(shellWords({Folder + "/repro.sh"}))}};
}

Error CampaignSummary::addFinding(const Campaign &Store, const Finding &Found, bool IsFixed,
                                  const std::map<std::string, std::string> &NightOfProgram) {
  // The ID of a finding without a culprit does not tell pipelines apart.
  Entry &Same =
      Entries[Found.id() + (Found.cause().Culprit.empty() ? Found.best().Tested.Passes : "")];
  for (const Failure *Member : Found.Members)
    if (const auto Date = NightOfProgram.find(Member->Program.name()); Date != NightOfProgram.end())
      Same.Sightings[Date->second][Date->first + " " + Member->Tested.Passes] |= IsFixed;
  if (Same.Link.empty())
    Same.Link = Accepted.linkOf(Found);
  if (!Same.Shown.empty() &&
      std::pair(Same.ExampleIsFixed, Same.Example.Lines) < std::pair(IsFixed, Found.best().Lines))
    return Error::success();

  // A run that was killed may not have written findings/ yet.
  std::string Folder = Store.findingFolder(Found);
  if (!isFailureFolder(Folder))
    Folder = Store.failureFolder(Found.best().Program);
  Expected<Evidence> Case = readEvidence(Folder);
  if (!Case)
    return Case.takeError();
  Same.Example = Found.best();
  Same.ExampleIsFixed = IsFixed;
  Same.Shown = describe(Found, *Case, Folder);
  return Error::success();
}

std::string CampaignSummary::Entry::openSince() const {
  for (const auto &[Date, Programs] : Sightings)
    if (is_contained(make_second_range(Programs), false))
      return Date;
  return "";
}

StringRef CampaignSummary::stateOf(const Entry &Found) const {
  const std::string Since = Found.openSince();
  if (Since.empty())
    return "fixed";
  // An earlier night may have the same fault under another ID, after a luckier reduction.
  const bool WasSeenBefore = any_of(make_second_range(Entries), [&](const Entry &Other) {
    const std::string OtherSince = Other.openSince();
    return !OtherSince.empty() && OtherSince < Nights.rbegin()->first &&
           (&Other == &Found || (!Other.Example.Why.Culprit.empty() &&
                                 groupFailures({Other.Example, Found.Example}).size() == 1));
  });
  return WasSeenBefore || !Found.Link.empty() ? "known" : "new";
}

json::Array CampaignSummary::nights() const {
  json::Array All;
  for (const auto &[Date, Each] : Nights)
    All.push_back(json::Object{{"date", Date},
                               {"ended", Each.Sum.LastTime},
                               {"programs", Each.Sum.Programs},
                               {"checked", Each.Sum.Checked},
                               {"verdicts", toObject(Each.Sum.Verdicts)},
                               {"modes", toObject(Each.Sum.Modes)},
                               {"outcomes", toObject(Each.Sum.Statistics.Outcomes)},
                               {"reasons", toObject(Each.Sum.Statistics.Reasons)}});
  return All;
}

json::Array CampaignSummary::findings() const {
  json::Array All;
  for (const Entry &Each : make_second_range(Entries)) {
    json::Array Dates;
    size_t Count = 0;
    for (const auto &[Date, Programs] : Each.Sightings) {
      Dates.push_back(Date);
      Count += Programs.size();
    }
    json::Object Shown = Each.Shown;
    Shown["nights"] = std::move(Dates);
    Shown["count"] = Count;
    Shown["state"] = stateOf(Each);
    Shown["link"] = toJSONText(Each.Link);
    All.push_back(std::move(Shown));
  }
  return All;
}

} // namespace rmstruct
