//===- Replay.cpp - replay: which findings still fail ---------------------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Progress.h"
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

  Error run(const SubjectChanges &Tested);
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
      Now = *Own;
    if (isFinding(Now)) {
      Failing = Member;
      break;
    }
  }
  return Error::success();
}

std::string Replayed::text() const {
  std::string Text = Name + (Now == Verdict::Match ? ": fixed" : ": inconclusive");
  if (isFinding(Now))
    Text =
        Name + ": still fails (" + nameOf(Now).str() + ")" +
        (Failing == Members.front() ? "" : ", though only in other programs, such as " + Failing);
  return Text + (Link.empty() ? "\n" : "; known: " + Link + "\n");
}

json::Value Replayed::asJSON() const {
  const StringRef State = Now == Verdict::Match ? "fixed" : "inconclusive";
  return json::Object{{"id", Id},
                      {"folder", toJSONText(Name)},
                      {"state", isFinding(Now) ? "still-fails" : State},
                      {"verdict", Now},
                      {"failing", Failing.empty() ? nullptr : toJSONText(Failing)},
                      {"known", Link.empty() ? nullptr : toJSONText(Link)}};
}

static Error listFindings(const std::string &Folder, const KnownFindings &Known,
                          std::vector<Replayed> &Findings) {
  if (isFailureFolder(Folder)) {
    Expected<Failure> Info = readFailure(Folder);
    if (!Info)
      return Info.takeError();
    const Finding Alone = groupFailures(*Info).front();
    Findings.push_back({Folder, Alone.Why.id(), Known.linkOf(Alone).str(), {Folder}});
    return Error::success();
  }
  Expected<Campaign> Store = Campaign::read(Folder);
  if (!Store)
    return Store.takeError();
  for (const Finding &Found : Store->findings()) {
    Findings.push_back(
        {Store->findingFolder(Found), Found.Why.id(), Known.linkOf(Found).str(), {}});
    for (const Failure *Member : Found.Members)
      Findings.back().Members.push_back(Store->failureFolder(Member->Program));
  }
  return Error::success();
}

Expected<ExitCode> replayMain(ArrayRef<std::string> Folders, const SubjectChanges &Tested,
                              const Presentation &Show) {
  std::vector<Replayed> Findings;
  for (const std::string &Folder : Folders)
    if (Error Problem = listFindings(Folder, Show.Known, Findings))
      return Problem;
  if (Findings.empty() && !Show.AsJSON)
    outs() << "There are no findings.\n";

  ExitCode Code = ExitSuccess;
  json::Array Results;
  for (Replayed &Each : Findings) {
    if (Error Problem = Each.run(Tested))
      return Problem;
    if (Show.AsJSON)
      Results.push_back(Each.asJSON());
    else
      outs() << Each.text();
    if (isFinding(Each.Now) && Each.Link.empty())
      Code = ExitFinding;
    else if (Each.Now == Verdict::Inconclusive && Code == ExitSuccess)
      Code = ExitInconclusive;
  }
  if (Show.AsJSON)
    outs() << toIndented(
        json::Object{{"format", CampaignFormat}, {"findings", std::move(Results)}});
  return Code;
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
