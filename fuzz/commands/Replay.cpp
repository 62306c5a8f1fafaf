//===- Replay.cpp - replay: which findings still fail ---------------------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Progress.h"
#include "fuzz/campaign/Digest.h"
#include "fuzz/campaign/Replays.h"
#include "fuzz/commands/Revisit.h"

using namespace llvm;

namespace rmstruct {

/// The first verdict other than a match, of the reduced and then of the original module.
static Expected<Verdict> replayFolder(const std::string &Folder, const SubjectChanges &Tested) {
  Expected<Revisit> Old = Revisit::load(Folder, Tested);
  if (!Old)
    return Old.takeError();
  Expected<Judgement> Now = Old->Tools.replay(Old->Case.reducedTrial());
  if (Now && Now->Outcome == Verdict::Match)
    Now = Old->Tools.replay(Old->Case.originalTrial());
  if (!Now)
    return fileError(Folder, toString(Now.takeError()));
  return Now->Outcome;
}

namespace {
/// A finding, and what it does now.
struct Replayed {
  std::string Name;
  std::string Id;
  /// Of a known finding.
  std::string Link;
  std::vector<std::string> Members;
  Verdict Now = Verdict::Match;
  /// The member that still fails.
  std::string Failing = {};
  /// Why it cannot be replayed, where that must not stop the others.
  std::string Problem = {};
  Replay Result = {};

  Error run(const SubjectChanges &Tested);
  /// As `run`, for a finding of which the last replay has said \p Last.
  void runAgain(const SubjectChanges &Tested, const Replay &Last);
  std::string text() const;
  json::Value asJSON() const;
};
} // namespace

/// A finding is fixed only if each of its members is, since grouping may have joined two faults.
Error Replayed::run(const SubjectChanges &Tested) {
  Progress Status;
  for (auto [Index, Member] : enumerate(Members)) {
    Status.show(Index, Members.size(), Name);
    Expected<Verdict> Own = replayFolder(Member, Tested);
    if (!Own)
      return Own.takeError();
    if (*Own != Verdict::Match)
      std::tie(Now, Result.State) = std::pair(*Own, ReplayState::Inconclusive);
    if (isFinding(Now)) {
      std::tie(Failing, Result.State) = std::pair(Member, ReplayState::StillFails);
      break;
    }
  }
  return Error::success();
}

void Replayed::runAgain(const SubjectChanges &Tested, const Replay &Last) {
  const bool WasFixed = Last.State == ReplayState::Fixed;
  // Each night replays all that were ever fixed.
  if (WasFixed)
    Members.resize(1);
  if (Error Failure = run(Tested)) {
    Problem = toString(std::move(Failure));
    std::tie(Now, Result.State) = std::pair(Verdict::Inconclusive, ReplayState::Inconclusive);
  }
  if (WasFixed && Result.State == ReplayState::Inconclusive)
    Result.State = ReplayState::Fixed;
  if (Result.State != ReplayState::Fixed)
    Result.CameBack = WasFixed ? time(nullptr) : Last.CameBack;
}

std::string Replayed::text() const {
  std::string Text = Name + (Result.State == ReplayState::Fixed ? ": fixed" : ": inconclusive");
  if (isFinding(Now))
    Text =
        Name + (Result.CameBack ? ": was fixed, and fails again (" : ": still fails (") +
        nameOf(Now).str() + ")" +
        (Failing == Members.front() ? "" : ", though only in other programs, such as " + Failing);
  if (!Problem.empty())
    Text += "; it cannot be replayed: " + Problem;
  return Text + (Link.empty() ? "\n" : "; known: " + Link + "\n");
}

json::Value Replayed::asJSON() const {
  return json::Object{{"id", Id},
                      {"folder", toJSONText(Name)},
                      {"state", Result.State},
                      {"came_back", Result.CameBack ? json::Value(Result.CameBack) : nullptr},
                      {"verdict", Now},
                      {"failing", Failing.empty() ? nullptr : toJSONText(Failing)},
                      {"error", Problem.empty() ? nullptr : toJSONText(Problem)},
                      {"known", Link.empty() ? nullptr : toJSONText(Link)}};
}

static std::string replayJSON(ArrayRef<Replayed> Findings) {
  return toIndented(
      json::Object{{"format", CampaignFormat},
                   {"time", time(nullptr)},
                   {"findings", json::Array(map_range(Findings, std::mem_fn(&Replayed::asJSON)))}});
}

/// \p Lost is set if the campaign has failures that cannot be listed.
static Expected<std::vector<Replayed>> listFindings(const std::string &Folder,
                                                    const KnownFindings &Known, bool &Lost) {
  std::vector<Replayed> Findings;
  if (isFailureFolder(Folder)) {
    Expected<Failure> Info = readFailure(Folder);
    if (!Info)
      return Info.takeError();
    const Finding Alone = groupFailures(*Info).front();
    Findings.push_back({Folder, Alone.id(), Known.linkOf(Alone).str(), {Folder}});
    return Findings;
  }
  Expected<Digest> Brief = Digest::read(Folder);
  if (!Brief)
    return Brief.takeError();
  if (Brief->Lost > 0)
    reportWarning(Folder + ": " + Brief->whyInconclusive());
  Lost |= Brief->Lost > 0;
  for (const FindingDigest &Found : Brief->Findings) {
    Findings.push_back({Brief->Folder + "/findings/" + Found.Who.Id,
                        Found.Who.Id,
                        Known.linkOf(Found.Who).str(),
                        {}});
    for (const std::string &Name : Found.Members)
      Findings.back().Members.push_back(Brief->Folder + "/failures/" + Name);
  }
  return Findings;
}

static Error replayAndRecord(const std::string &Folder, const SubjectChanges &Tested,
                             std::vector<Replayed> &Findings) {
  if (!Campaign::existsAt(Folder))
    return fileError(Folder, "--record takes campaigns, not single findings");
  Expected<Replays> Last = Replays::read(Folder);
  if (!Last && Last.errorIsA<NewerFormat>())
    return Last.takeError();
  std::map<std::string, Replay> Before =
      expectedToOptional(std::move(Last)).value_or(Replays()).ById;
  for (Replayed &Each : Findings)
    Each.runAgain(Tested,
                  Before.try_emplace(Each.Id, Replay{ReplayState::StillFails}).first->second);
  return writeFileAtomically(Replays::pathIn(Folder), replayJSON(Findings));
}

Expected<ExitCode> replayMain(ArrayRef<std::string> Folders, const SubjectChanges &Tested,
                              const Presentation &Show, bool Records) {
  std::vector<Replayed> All;
  bool Lost = false;
  Error Problems = Error::success();
  for (const std::string &Folder : Folders) {
    std::vector<Replayed> Findings;
    Error Problem = listFindings(Folder, Show.Known, Lost).moveInto(Findings);
    if (!Problem && Records)
      Problem = replayAndRecord(Folder, Tested, Findings);
    for (Replayed &Each : Findings) {
      if (!Problem && !Records)
        Problem = Each.run(Tested);
      if (Problem)
        break;
      All.push_back(Each);
      if (!Show.AsJSON)
        outs() << Each.text();
    }
    Problems = joinErrors(std::move(Problems), std::move(Problem));
  }
  if (Problems)
    return Problems;
  if (Show.AsJSON)
    outs() << replayJSON(All);
  else if (All.empty() && !Lost)
    outs() << "There are no findings.\n";

  if (any_of(All, [](const Replayed &Each) { return isFinding(Each.Now) && Each.Link.empty(); }))
    return ExitFinding;
  const bool IsUnsure = any_of(
      All, [](const Replayed &Each) { return Each.Result.State == ReplayState::Inconclusive; });
  return Lost || IsUnsure ? ExitInconclusive : ExitSuccess;
}

Expected<ExitCode> replaySourceMain(StringRef Folder, StringRef SourceFile,
                                    const SubjectChanges &Tested) {
  Expected<Revisit> Old = Revisit::load(Folder, Tested);
  if (!Old)
    return Old.takeError();
  if (Old->Case.Source.empty())
    return fileError(Folder, "this finding did not come from source");
  Expected<std::string> Source = readText(SourceFile);
  if (!Source)
    return Source.takeError();
  Expected<bool> Shows = sourceShowsFault(Old->Tools, Old->Case, *Source);
  if (!Shows)
    return Shows.takeError();
  outs() << SourceFile << (*Shows ? ": shows the fault\n" : ": does not show the fault\n");
  return *Shows ? ExitFinding : ExitSuccess;
}

} // namespace rmstruct
