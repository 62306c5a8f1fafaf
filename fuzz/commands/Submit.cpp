//===- Submit.cpp - submit: a campaign as a Slurm job array ---------------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/triage/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace llvm;

namespace rmstruct {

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
  Command.push_back("--commit=" + Plan.Commit);
  if (!Plan.Modes.empty())
    Command.push_back("--modes=" + join(Plan.Modes, ","));
  if (!Plan.CorpusFolder.empty())
    Command.push_back("--corpus=" + Plan.CorpusFolder);
  if (!Plan.CorpusFlags.empty())
    Command.push_back("--cflags=" + shellWords(Plan.CorpusFlags));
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
  if (const uint64_t Tasks = divideCeil(Seeds, ShardSize); Tasks > Request.MaxArraySize)
    return createStringError(formatv(
        "--shards={0} makes {1} tasks, but Slurm's limit on array indices (MaxArraySize) allows "
        "{2}; use fewer shards, or give your cluster's limit with --max-array-size",
        Request.Shards, Tasks, Request.MaxArraySize));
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
  const std::optional<Agenda> Work = expectedToOptional(Agenda::of(Plan));
  for (const std::string &Generator : Work ? Work->generators() : Plan.generators())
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

  Expected<ExitCode> Code = mergeMain(Run.Folder, {}, Run.Show);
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
