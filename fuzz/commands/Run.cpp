//===- Run.cpp - run and merge: the commands that fill a campaign ---------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "fuzz/campaign/Examples.h"
#include "fuzz/campaign/Status.h"
#include "fuzz/campaign/Summaries.h"
#include "fuzz/commands/Git.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace rmstruct {

Subject SubjectChanges::appliedTo(const Subject &Old) const {
  Subject New = {Passes.value_or(Old.Passes),   Plugins.value_or(Old.Plugins),
                 Timeout.value_or(Old.Timeout), AnyPass.value_or(Old.AnyPass),
                 Opt.value_or(Old.Opt),         Old.LLVMOptions,
                 Test.value_or(Old.Test)};
  auto NameOf = [](StringRef Option) { return Option.split('=').first; };
  erase_if(New.LLVMOptions, [&](StringRef Own) {
    return is_contained(map_range(LLVMOptions, NameOf), NameOf(Own));
  });
  append_range(New.LLVMOptions, LLVMOptions);
  return New;
}

/// What \p Request leaves open is as in the last run, so `run --out=DIR` alone resumes.
static Expected<CampaignPlan> makePlan(const RunRequest &Request,
                                       const std::optional<CampaignPlan> &Last) {
  CampaignPlan Plan = Last.value_or(CampaignPlan());
  Plan.Tested = Request.Tested.appliedTo(Plan.Tested);
  Plan.Generator = Request.Generator.value_or(Plan.Generator);
  Plan.Modes = Request.Modes.value_or(Plan.Modes);
  Plan.CorpusFolder = Request.CorpusFolder.value_or(Plan.CorpusFolder);
  Plan.CorpusFlags = Request.CorpusFlags.value_or(Plan.CorpusFlags);
  if (Request.CorpusFolder && !Last) {
    // One seed already takes each program through every level and mode.
    Plan.Generator = Request.Generator.value_or("none");
    Plan.LastSeed = 3;
  }
  if (Request.Seeds)
    std::tie(Plan.FirstSeed, Plan.LastSeed) = *Request.Seeds;
  else if (Request.Options.Seconds > 0 && !Last)
    Plan.LastSeed = MaxSeed;

  Plan.Commit = Request.Commit ? *Request.Commit : commitOf(Plan.Tested);
  Plan.Versions = "rm-struct " + versionString().str();
  if (is_contained(Plan.generators(), CsmithGenerator)) {
    Expected<std::string> Csmith = csmithVersion();
    if (!Csmith)
      return Csmith.takeError();
    Plan.Versions += ", " + *Csmith;
  }
  if (Request.Options.Triage.Budget.SourceSeconds > 0)
    if (Error Missing = findCVise().takeError())
      return Missing;
  return Plan;
}

Expected<std::pair<Checker, Agenda>> adoptPlan(Campaign &Store, const RunRequest &Request) {
  Expected<CampaignPlan> Plan = makePlan(Request, Store.plan());
  if (!Plan)
    return Plan.takeError();
  Expected<Checker> Tools = Checker::create(Plan->Tested);
  if (!Tools)
    return Tools.takeError();
  Expected<Agenda> Work = Agenda::of(*Plan);
  if (!Work)
    return Work.takeError();
  if (const auto &Last = Store.plan();
      Last && Last->Generator == Plan->Generator && Last->Versions != Plan->Versions)
    reportWarning(Store.folder() + ": begun with " + Last->Versions + ", continued with " +
                  Plan->Versions);
  if (Error Problem = Store.setPlan(*Plan))
    return Problem;
  return std::pair(std::move(*Tools), std::move(*Work));
}

Error showStatus(const Campaign &Store, const Presentation &Show) {
  outs() << (Show.AsJSON ? toIndented(statusJSON(Store, Show.Known))
                         : statusText(Store, Show.Known));
  outs().flush();
  if (!Show.JUnit.empty())
    if (Error Problem = writeFileAtomically(Show.JUnit, statusJUnit(Store, Show.Known)))
      return Problem;
  if (!Show.Markdown.empty())
    return writeFileAtomically(Show.Markdown, statusMarkdown(Store, Show.Known));
  return Error::success();
}

static Expected<ExitCode> conclude(const Campaign &Store, const Presentation &Show) {
  if (Error Problem = showStatus(Store, Show))
    return Problem;
  if (any_of(Store.findings(), [&](const Finding &F) { return Show.Known.linkOf(F).empty(); }))
    return ExitFinding;
  return Store.whyInconclusive().empty() ? ExitSuccess : ExitInconclusive;
}

Expected<ExitCode> runMain(const RunRequest &Request) {
  Expected<Campaign> Store = Campaign::lock(Request.Folder);
  if (!Store)
    return Store.takeError();
  auto Adopted = adoptPlan(*Store, Request);
  if (!Adopted)
    return Adopted.takeError();
  Expected<RunEnd> End = runCampaign(Adopted->first, *Store, Adopted->second, Request.Options);
  if (!End)
    return createStringError(toString(End.takeError()) +
                             "\nThe results so far are kept; the same command resumes.");
  if (*End != RunEnd::Finished)
    errs() << (*End == RunEnd::Interrupted ? "Interrupted" : "Stopped at --max-failures")
           << "; the same command resumes.\n";
  Expected<ExitCode> Code = conclude(*Store, Request.Show);
  if (Code && *Code == ExitSuccess && *End == RunEnd::Interrupted)
    return ExitInconclusive;
  return Code;
}

static std::vector<std::string> shardsIn(const Twine &Folder) {
  std::vector<std::string> Shards = entriesOf(Folder + "/shards");
  erase_if(Shards, [](StringRef Path) { return !Campaign::existsAt(Path); });
  return Shards;
}

static Error mergeShard(Campaign &Store, const Campaign &Shard) {
  if (std::optional<CampaignPlan> Plan = Shard.plan()) {
    if (const auto &Own = Store.plan()) {
      Plan->FirstSeed = std::min(Plan->FirstSeed, Own->FirstSeed);
      Plan->LastSeed = std::max(Plan->LastSeed, Own->LastSeed);
      if (Plan->Generator != Own->Generator) {
        Plan->Generator = join(Own->generators(), ",") + "," + join(Plan->generators(), ",");
        Plan->Generator = join(Plan->generators(), ",");
      }
    }
    if (Error Problem = Store.setPlan(*Plan))
      return fileError(Shard.folder(), "cannot merge: " + toString(std::move(Problem)));
  }
  if (Error Problem = mergeExamples(Shard.folder(), Store.folder()))
    return Problem;
  return Shard.forEachRecord([&](const Record &Result) -> Error {
    // A failure that the shard has lost is lost here too, until the shard has checked it again.
    if (Result.failed() && !Store.has(Result.Program))
      if (std::optional<Evidence> Case =
              expectedToOptional(readEvidence(Shard.failureFolder(Result.Program))))
        if (Error Problem = Store.storeFailure(*Case))
          return Problem;
    return Store.append(Result);
  });
}

Expected<ExitCode> mergeMain(StringRef Folder, ArrayRef<std::string> Shards,
                             const Presentation &Show) {
  std::vector<std::string> Paths = Shards.empty() ? shardsIn(Folder) : Shards.vec();
  for (const std::string &Given : Shards)
    append_range(Paths, shardsIn(Given));
  if (Paths.empty())
    return fileError(Folder, "has no shards, and no campaign to merge is named");
  std::vector<Campaign> Sources;
  for (const std::string &Path : Paths) {
    Expected<Campaign> Shard = Campaign::read(Path);
    if (!Shard)
      return Shard.takeError();
    Sources.push_back(std::move(*Shard));
  }

  Expected<Campaign> Store = Campaign::lock(Folder);
  if (!Store)
    return Store.takeError();
  for (const Campaign &Shard : Sources)
    if (Error Problem = mergeShard(*Store, Shard))
      return Problem;
  if (Error Problem = Store->settleFindings())
    return Problem;
  return conclude(*Store, Show);
}

} // namespace rmstruct
