//===- Run.cpp - run, merge and submit: the commands that fill a campaign -===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/campaign/Status.h"
#include "fuzz/triage/Report.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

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

/// Gives \p Store the plan of \p Request, once everything that the plan needs is known to be there.
static Expected<Checker> adoptPlan(Campaign &Store, const RunRequest &Request) {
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
  std::vector<std::string> Shards;
  std::error_code Problem;
  for (sys::fs::directory_iterator Entry(Folder + "/shards", Problem), End;
       !Problem && Entry != End; Entry.increment(Problem))
    if (Campaign::existsAt(Entry->path()))
      Shards.push_back(Entry->path());
  sort(Shards);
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

/// Slurm's array indices stop at 1000, so each stands for a range of seeds.
static std::string jobScript(const CampaignPlan &Plan, const RunOptions &Options,
                             uint64_t ShardSize) {
  const ReductionBudget &Budget = Options.Triage.Budget;
  std::vector<std::string> Command = {executablePath(),
                                      "run",
                                      "--generator=" + Plan.Generator,
                                      formatv("--jobs={0}", Options.Jobs),
                                      formatv("--max-failures={0}", Options.MaxFailures),
                                      formatv("--reduce-time={0}", Budget.Seconds),
                                      formatv("--cvise-time={0}", Budget.SourceSeconds)};
  if (Options.Seconds > 0)
    Command.push_back(formatv("--time={0}", Options.Seconds));
  if (Options.Triage.ReduceAll)
    Command.emplace_back("--reduce-all");
  append_range(Command, flagsFor(Plan.Tested));
  return formatv("#!/bin/sh\n"
                 "# One task of a Slurm job array. It starts in the campaign's folder.\n"
                 "first=$(({0} + SLURM_ARRAY_TASK_ID * {1}))\n"
                 "last=$((first + {1} - 1 < {2} ? first + {1} - 1 : {2}))\n"
                 "exec {3} --seeds=\"$first-$last\" --out=\"shards/$first-$last\"\n",
                 Plan.FirstSeed, ShardSize, Plan.LastSeed, shellWords(Command));
}

/// Writes the job script, and returns the arguments of `sbatch`.
static Expected<std::vector<std::string>> prepareJob(const RunRequest &Run,
                                                     const SubmitRequest &Request) {
  Expected<Campaign> Store = Campaign::lock(Run.Folder);
  if (!Store)
    return Store.takeError();
  if (Error Problem = adoptPlan(*Store, Run).takeError())
    return Problem;
  SmallString<128> Folder(Run.Folder);
  std::ignore = sys::fs::make_absolute(Folder);
  std::string Script = (Folder + "/job.sh").str();
  const CampaignPlan &Plan = *Store->plan();
  uint64_t Seeds = Plan.LastSeed - Plan.FirstSeed + 1;
  uint64_t ShardSize = divideCeil(Seeds, Request.Shards);
  if (Error Problem =
          joinErrors(createFolder(Folder + "/logs"),
                     writeFileAtomically(Script, jobScript(Plan, Run.Options, ShardSize),
                                         FileMode::Executable)))
    return Problem;

  std::vector<std::string> Arguments = {"--parsable",
                                        "--job-name=rm-struct",
                                        formatv("--array=0-{0}", divideCeil(Seeds, ShardSize) - 1),
                                        formatv("--cpus-per-task={0}", Run.Options.Jobs),
                                        formatv("--chdir={0}", Folder),
                                        "--output=logs/%A-%a.log"};
  // With ten minutes to finish the programs that have been started.
  if (Run.Options.Seconds > 0)
    Arguments.push_back(formatv("--time={0:F0}", std::ceil(Run.Options.Seconds / 60) + 10));
  if (Request.Wait)
    Arguments.emplace_back("--wait");
  append_range(Arguments, Request.SbatchFlags);
  Arguments.push_back(Script);
  return Arguments;
}

/// Whether \p Store lacks a program of its plan.
static bool hasGaps(const Campaign &Store) {
  const CampaignPlan &Plan = *Store.plan();
  for (const std::string &Generator : Plan.generators())
    for (uint64_t Seed = Plan.FirstSeed; Seed <= Plan.LastSeed; ++Seed)
      if (!Store.has({Generator, Seed}))
        return true;
  return false;
}

Expected<ExitCode> submitMain(const RunRequest &Run, const SubmitRequest &Request) {
  Expected<std::string> Sbatch = Request.DryRun ? "sbatch" : findProgram("sbatch", "slurm-client");
  if (!Sbatch)
    return Sbatch.takeError();
  Expected<std::vector<std::string>> Command = prepareJob(Run, Request);
  if (!Command)
    return Command.takeError();
  Command->insert(Command->begin(), *Sbatch);
  if (Request.DryRun) {
    outs() << shellWords(*Command) << "\n";
    return ExitSuccess;
  }

  // sbatch hands its own limits on to the job, so it gets none but the time.
  constexpr double Year = 365 * 86400.0;
  Expected<ChildResult> Submitted = runCommand({{Request.Wait ? Year : 300, 0, 0, 0}}, *Command);
  if (!Submitted)
    return Submitted.takeError();
  uint64_t Job = 0;
  if (StringRef(Submitted->Stdout).consumeInteger(10, Job))
    return createStringError("sbatch " + Submitted->describeEnding() + ": " +
                             StringRef(Submitted->Stderr).rtrim());
  if (!Request.Wait) {
    outs() << "Submitted job " << Job << ". Collect its results, at any time, with:\n  "
           << shellWords({"rm-struct-campaign", "merge", "--out=" + Run.Folder}) << "\n";
    return ExitSuccess;
  }

  Expected<ExitCode> Code = mergeMain(Run.Folder, {});
  if (!Code)
    return createStringError(toString(Code.takeError()) + "; see " + Run.Folder + "/logs");
  Expected<Campaign> Merged = Campaign::read(Run.Folder);
  if (!Merged)
    return Merged.takeError();
  // With a time budget, seeds that are left over are no sign of trouble.
  if (*Code == ExitFinding ||
      !(Run.Options.Seconds > 0 ? !Submitted->succeeded() : hasGaps(*Merged)))
    return Code;
  reportWarning("some tasks did not finish; see " + Run.Folder +
                "/logs. The same command resumes.");
  return ExitInconclusive;
}

} // namespace rmstruct
