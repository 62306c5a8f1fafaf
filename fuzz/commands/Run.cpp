//===- Run.cpp - run and merge: the commands that fill a campaign ---------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/campaign/Status.h"

using namespace llvm;

namespace rmstruct {

/// What \p Request leaves open is as in the last run, so `run --out=DIR` alone resumes.
static Expected<CampaignPlan> makePlan(const RunRequest &Request,
                                       const std::optional<CampaignPlan> &Last) {
  CampaignPlan Plan = Last.value_or(CampaignPlan());
  Plan.Tested = Request.Tested.appliedTo(Plan.Tested);
  Plan.Generator = Request.Generator.value_or(Plan.Generator);
  if (Request.Seeds)
    std::tie(Plan.FirstSeed, Plan.LastSeed) = *Request.Seeds;
  else if (Request.Options.Seconds > 0 && !Last)
    Plan.LastSeed = MaxSeed;

  Plan.Versions = "rm-struct " + versionString().str();
  if (Plan.Generator != StructsGenerator) {
    Expected<std::string> Csmith = csmithVersion();
    if (!Csmith)
      return Csmith.takeError();
    Plan.Versions += ", " + *Csmith;
  }
  if (Request.Options.Triage.Budget.SourceSeconds > 0)
    if (Error Missing = findProgram("cvise", "cvise").takeError())
      return Missing;
  return Plan;
}

Expected<Checker> adoptPlan(Campaign &Store, const RunRequest &Request) {
  Expected<CampaignPlan> Plan = makePlan(Request, Store.plan());
  if (!Plan)
    return Plan.takeError();
  Expected<Checker> Tools = Checker::create(Plan->Tested);
  if (!Tools)
    return Tools;
  if (const auto &Last = Store.plan();
      Last && Last->Generator == Plan->Generator && Last->Versions != Plan->Versions)
    reportWarning(Store.folder() + ": begun with " + Last->Versions + ", continued with " +
                  Plan->Versions);
  if (Error Problem = Store.setPlan(*Plan))
    return Problem;
  return Tools;
}

static ExitCode conclude(const Campaign &Store) {
  outs() << statusText(Store);
  if (!Store.findings().empty())
    return ExitFinding;
  // A quiet campaign that could judge nothing is no evidence.
  return Store.totals().Verdicts.contains("match") ? ExitSuccess : ExitInconclusive;
}

Expected<ExitCode> runMain(const RunRequest &Request) {
  Expected<Campaign> Store = Campaign::lock(Request.Folder);
  if (!Store)
    return Store.takeError();
  Expected<Checker> Tools = adoptPlan(*Store, Request);
  if (!Tools)
    return Tools.takeError();
  Expected<RunEnd> End = runCampaign(*Tools, *Store, Request.Options);
  if (!End)
    return createStringError(toString(End.takeError()) +
                             "\nThe results so far are kept; the same command resumes.");
  if (*End != RunEnd::Finished)
    errs() << (*End == RunEnd::Interrupted ? "Interrupted" : "Stopped at --max-failures")
           << "; the same command resumes.\n";
  ExitCode Code = conclude(*Store);
  return Code == ExitSuccess && *End == RunEnd::Interrupted ? ExitInconclusive : Code;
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
      if (Plan->Generator != Own->Generator)
        Plan->Generator = "all";
    }
    if (Error Problem = Store.setPlan(*Plan))
      return fileError(Shard.folder(), "cannot merge: " + toString(std::move(Problem)));
  }
  return Shard.forEachRecord([&](const Record &Result) -> Error {
    if (Result.failed() && !Store.has(Result.Program)) {
      Expected<Evidence> Case = readEvidence(Shard.failureFolder(Result.Program));
      if (!Case)
        return Case.takeError();
      if (Error Problem = Store.storeFailure(*Case))
        return Problem;
    }
    return Store.append(Result);
  });
}

Expected<ExitCode> mergeMain(StringRef Folder, ArrayRef<std::string> Shards) {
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
  if (Error Problem = Store->writeFindings())
    return Problem;
  return conclude(*Store);
}

} // namespace rmstruct
