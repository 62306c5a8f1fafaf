//===- Replay.cpp - replay and compare: which findings still fail ---------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Progress.h"
#include "fuzz/campaign/Status.h"
#include "fuzz/commands/Revisit.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rmstruct {

/// The first verdict other than a match, of the reduced and then of the original module.
static Expected<Verdict> replayFolder(const std::string &Folder, const SubjectChanges &Tested) {
  Expected<Revisit> Old = Revisit::load(Folder, Tested);
  if (!Old)
    return Old.takeError();
  Expected<Judgement> Now = Old->Tools.replay(Old->Case, Old->Case.Reduced);
  if (Now && Now->Outcome == Verdict::Match && Old->Case.Info.Reduced)
    Now = Old->Tools.replay(Old->Case, Old->Case.Original);
  if (!Now)
    return fileError(Folder, toString(Now.takeError()));
  return Now->Outcome;
}

/// A finding is fixed only if each of \p Members is, since grouping may have joined two faults.
static Expected<Verdict> replayFinding(const std::string &Name, ArrayRef<std::string> Members,
                                       const SubjectChanges &Tested) {
  Progress Status;
  Verdict Worst = Verdict::Match;
  for (auto [Index, Member] : enumerate(Members)) {
    Status.show(Index, Members.size(), Name);
    Expected<Verdict> Now = replayFolder(Member, Tested);
    if (!Now)
      return Now;
    if (isFinding(*Now)) {
      Status.clear();
      outs() << Name << ": still fails (" << nameOf(*Now) << ")"
             << (Index ? ", though only in other programs, such as " + Member : "") << "\n";
      return Now;
    }
    if (*Now == Verdict::Inconclusive)
      Worst = *Now;
  }
  Status.clear();
  outs() << Name << (Worst == Verdict::Match ? ": fixed\n" : ": inconclusive\n");
  return Worst;
}

Expected<ExitCode> replayMain(ArrayRef<std::string> Folders, const SubjectChanges &Tested) {
  std::vector<std::pair<std::string, std::vector<std::string>>> Findings;
  for (const std::string &Folder : Folders) {
    if (isFailureFolder(Folder)) {
      Findings.push_back({Folder, {Folder}});
      continue;
    }
    Expected<Campaign> Store = Campaign::read(Folder);
    if (!Store)
      return Store.takeError();
    for (const Finding &Found : Store->findings()) {
      Findings.push_back({Store->findingFolder(Found), {}});
      for (const Failure *Member : Found.Members)
        Findings.back().second.push_back(Store->failureFolder(Member->Program));
    }
  }
  if (Findings.empty())
    outs() << "There are no findings.\n";

  ExitCode Code = ExitSuccess;
  for (const auto &[Name, Members] : Findings) {
    Expected<Verdict> Now = replayFinding(Name, Members, Tested);
    if (!Now)
      return Now.takeError();
    if (isFinding(*Now))
      Code = ExitFinding;
    else if (*Now == Verdict::Inconclusive && Code == ExitSuccess)
      Code = ExitInconclusive;
  }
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

Expected<ExitCode> compareMain(StringRef Folder, ArrayRef<std::string> Earlier) {
  Expected<Campaign> Store = Campaign::read(Folder);
  if (!Store)
    return Store.takeError();
  std::vector<Finding> Fresh = Store->findings();
  for (const std::string &Path : Earlier) {
    if (Fresh.empty() || sys::fs::equivalent(Path, Folder))
      continue;
    Expected<Campaign> Other = Campaign::read(Path);
    if (!Other)
      return Other.takeError();
    for (const Finding &Known : Other->findings()) {
      // Either night may have had the luckier reduction.
      auto IsSame = [&](const Finding &F) {
        return Known.covers(F.best()) || F.covers(Known.best());
      };
      if (none_of(Fresh, IsSame))
        continue;
      // A fault that has been fixed, or cannot be replayed, explains nothing.
      std::optional<Verdict> Now =
          expectedToOptional(replayFolder(Other->failureFolder(Known.best().Program), {}));
      if (Now && isFinding(*Now))
        erase_if(Fresh, IsSame);
    }
  }
  outs() << "new findings: " << Fresh.size() << "\n";
  for (const Finding &Found : Fresh)
    outs() << describeFinding(*Store, Found);
  return Fresh.empty() ? ExitSuccess : ExitFinding;
}

} // namespace rmstruct
