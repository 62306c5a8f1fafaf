//===- Supervisor.cpp - Run a campaign's plan in parallel -----------------===//
//
// A program goes to a fast worker first. If it takes that worker down, a careful one checks it
// again, and tells what has failed. So speed changes no verdict.
//
//===----------------------------------------------------------------------===//

#include "fuzz/campaign/Supervisor.h"

#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Examples.h"
#include "fuzz/campaign/WorkerProcess.h"
#include "oracle/run/Steps.h"

#include "llvm/Support/FormatVariadic.h"

#include <chrono>
#include <csignal>
#include <cstring>
#include <list>
#include <sys/wait.h>

using namespace llvm;

namespace rmstruct {
namespace {

using Clock = std::chrono::steady_clock;

struct Job {
  std::unique_ptr<WorkerProcess> Worker;
  ProgramId Program;
  double Began = 0;
  /// The failures of this run when the worker was forked.
  uint64_t KnownFailures = 0;
  /// How a fast worker has ended on this program, as `waitpid` tells it.
  std::optional<int> FastEnding = {};
};

class Supervisor {
public:
  Supervisor(const Checker &Tools, Campaign &Store, const Agenda &Work, const RunOptions &Options,
             StringRef Scratch);
  Supervisor(const Supervisor &) = delete;
  Supervisor &operator=(const Supervisor &) = delete;
  ~Supervisor();

  Expected<RunEnd> run();

private:
  double secondsRun() const { return std::chrono::duration<double>(Clock::now() - Start).count(); }
  std::optional<ProgramId> nextProgram();
  TriagePolicy currentPolicy() const;
  Error assign(Job &Place, const ProgramId &Program, Pace How);
  /// Records what the worker has found. Returns whether \p Place is free for another program.
  Expected<bool> collect(Job &Place);
  Expected<bool> collectEnding(Job &Place, int Status);
  Error record(Record Result);
  Error recordCrash(const ProgramId &Program, int Status, StringRef Remark = "");

  const Checker &Tools;
  Campaign &Store;
  const Agenda &Work;
  const RunOptions &Options;
  StringRef Scratch;
  const std::vector<std::string> Generators = Work.generators();
  const Clock::time_point Start = Clock::now();

  /// Failures that have lost their folder come first, whatever the seeds of this run.
  std::map<std::string, ProgramId> Rechecks = Store.lost();
  /// Counts through the seeds, and within each seed through the generators.
  uint64_t Position = 0;
  uint64_t Failures = 0;
  /// What the workers of failing programs took.
  double TriageSeconds = 0;
  double ProofSeconds = 0;
  double LastRecorded = 0;
  std::list<Job> Jobs;
  sigset_t Awaited = {};
  sigset_t Unblocked = {};
  Progress Line;
};

} // namespace

Supervisor::Supervisor(const Checker &Tools, Campaign &Store, const Agenda &Work,
                       const RunOptions &Options, StringRef Scratch)
    : Tools(Tools), Store(Store), Work(Work), Options(Options), Scratch(Scratch) {
  sigemptyset(&Awaited);
  for (int Signal : {SIGCHLD, WorkerProcess::AnswerSignal, SIGINT, SIGTERM})
    sigaddset(&Awaited, Signal);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &Awaited, &Unblocked);
}

/// What is still running is not recorded, and so is checked again by the next run.
Supervisor::~Supervisor() {
  Jobs.clear();
  sigprocmask(SIG_SETMASK, &Unblocked, nullptr);
}

std::optional<ProgramId> Supervisor::nextProgram() {
  if (Failures >= Options.MaxFailures || (Options.Seconds > 0 && secondsRun() >= Options.Seconds))
    return std::nullopt;
  while (!Rechecks.empty()) {
    const ProgramId Program = Rechecks.extract(Rechecks.begin()).mapped();
    if (is_contained(Generators, Program.Generator) ||
        is_contained(generatorNames(), Program.Generator))
      return Program;
  }
  while (true) {
    ProgramId Program = {Generators[Position % Generators.size()],
                         Store.plan()->FirstSeed + (Position / Generators.size())};
    if (Program.Seed > Store.plan()->LastSeed)
      return std::nullopt;
    ++Position;
    if (!Store.has(Program) && !Store.lost().contains(Program.name()))
      return Program;
  }
}

TriagePolicy Supervisor::currentPolicy() const {
  TriagePolicy Policy = Options.Triage;
  if (Options.Seconds > 0) {
    constexpr double Grace = 60;
    double Left = Options.Seconds - secondsRun() + Grace;
    Policy.Budget.Seconds = std::min(Policy.Budget.Seconds, Left);
    Policy.Budget.SourceSeconds = std::min(Policy.Budget.SourceSeconds, Left);
    Policy.HasTime = TriageSeconds < secondsRun() * Options.Jobs / 3;
  }
  // Each worker may be about to start one, and on a busy machine that takes longer.
  Policy.MayProve = ProofSeconds / Options.Jobs + QuickProofSeconds < secondsRun() / 11;
  return Policy;
}

Error Supervisor::assign(Job &Place, const ProgramId &Program, Pace How) {
  // A worker knows only the findings that there were when it began.
  if (!Place.Worker || !Place.Worker->takesMore() || Place.KnownFailures != Failures) {
    Place.Worker.reset();
    if (Error Problem = WorkerProcess::start({Tools, Store, Work, Options.Triage, Scratch}, How)
                            .moveInto(Place.Worker))
      return Problem;
    Place.KnownFailures = Failures;
  }
  Place.Program = Program;
  Place.Began = secondsRun();
  Place.Worker->order(Program, currentPolicy());
  return Error::success();
}

Error Supervisor::record(Record Result) {
  double Now = secondsRun();
  Result.Time = time(nullptr);
  Result.Elapsed = Now - std::exchange(LastRecorded, Now);
  const bool WasLost = Store.lost().contains(Result.Program.name());
  if (Error Problem = Store.append(Result))
    return Problem;
  // A generated program that is merely too slow, say, is routine.
  if (!Result.SetAside.empty() &&
      (Result.Program.origin() == CorpusOrigin ||
       !is_contained({"too-slow", "no-mode"}, StringRef(Result.SetAside)))) {
    Line.clear();
    errs() << describeProgram(Result.Program, Result.Family) << ": set aside as " << Result.SetAside
           << ": " << Result.Message << "\n";
  }
  if (!Result.failed())
    return WasLost ? Store.writeFindings() : Error::success();
  ++Failures;
  Line.clear();
  errs() << Result.Program.name() << " (" << Result.Modules.back().Name
         << "): " << nameOf(Result.Modules.back().Outcome) << "\n";
  return Store.writeFindings();
}

Error Supervisor::recordCrash(const ProgramId &Program, int Status, StringRef Remark) {
  Record Result = {Program, 0, 0, "worker-crashed", {}};
  Result.Message = WIFSIGNALED(Status)
                       ? formatv("its worker crashes ({0})", strsignal(WTERMSIG(Status))).str()
                       : formatv("its worker exits with status {0}", WEXITSTATUS(Status)).str();
  Result.Message += Remark;
  // In a child, since the generator may be what crashes.
  consumeError(runForked({}, [&] {
                 const std::optional<TestProgram> Made =
                     expectedToOptional(Work.program(Program)).value_or(std::nullopt);
                 return static_cast<int>(errorToBool(keepExample(
                     Store.folder(), *Result.unjudged(), Result.Message,
                     evidenceOf(*Store.plan(), Program, Made.value_or(TestProgram())))));
               }).takeError());
  return record(std::move(Result));
}

Expected<bool> Supervisor::collectEnding(Job &Place, int Status) {
  if (Place.Worker->pace() == Pace::Fast) {
    Place.FastEnding = Status;
    if (Error Problem = assign(Place, Place.Program, Pace::Careful))
      return Problem;
    return false;
  }
  if (WIFSIGNALED(Status) && is_contained({SIGKILL, SIGTERM}, WTERMSIG(Status)))
    return createStringError(Place.Program.name() + ": its worker was killed");
  Place.FastEnding.reset();
  // Trying it again would stop every later run at the same seed.
  if (Error Problem = recordCrash(Place.Program, Status))
    return Problem;
  return true;
}

/// Whether a step may have failed on the way to \p Result.
static bool hasTrouble(const Record &Result) {
  return Result.failed() || !Result.SetAside.empty() ||
         any_of(Result.Modules, [](const ModuleResult &Module) {
           return Module.Outcome == Verdict::Inconclusive &&
                  (Module.Excuse.empty() || Module.Excuse == nameOf(Excuse::FaultOfLLVM));
         });
}

Expected<bool> Supervisor::collect(Job &Place) {
  // In this order, since a worker answers before it ends.
  const std::optional<int> Ending = Place.Worker->ending();
  Expected<std::optional<Record>> Answer = Place.Worker->takeAnswer();
  if (!Answer)
    return createStringError(Place.Program.name() + ": " + toString(Answer.takeError()));
  if (!*Answer)
    return Ending ? collectEnding(Place, *Ending) : false;

  Record &Result = **Answer;
  ProofSeconds += Result.ProofSeconds;
  if (Result.failed())
    TriageSeconds += secondsRun() - Place.Began;
  // The pass may depend on what memory held before. That must not count as a match.
  const std::optional<int> Earlier = std::exchange(Place.FastEnding, std::nullopt);
  const bool IsUnexplained = Earlier && !stepRanOutOfTime(*Earlier) && !hasTrouble(Result);
  if (Error Problem = IsUnexplained
                          ? recordCrash(Place.Program, *Earlier,
                                        ", but not when each step has a process of its own")
                          : record(std::move(Result)))
    return Problem;
  return true;
}

Expected<RunEnd> Supervisor::run() {
  Jobs.resize(Options.Jobs);
  while (true) {
    for (auto Place = Jobs.begin(); Place != Jobs.end();) {
      Expected<bool> IsFree = Place->Worker ? collect(*Place) : true;
      if (!IsFree)
        return IsFree.takeError();
      const std::optional<ProgramId> Next = *IsFree ? nextProgram() : std::nullopt;
      if (Error Problem = Next ? assign(*Place, *Next, Pace::Fast) : Error::success())
        return Problem;
      Place = *IsFree && !Next ? Jobs.erase(Place) : std::next(Place);
    }
    if (Jobs.empty())
      return Failures >= Options.MaxFailures ? RunEnd::TooManyFailures : RunEnd::Finished;

    const Totals &Sum = Store.totals();
    Line.show(formatv("{0:F0} s: {1} programs, {2:F1} modules a second, {3} new failures",
                      secondsRun(), Sum.Programs, Sum.modulesPerSecond(), Failures));
    timespec Second = {1, 0};
    if (int Signal = sigtimedwait(&Awaited, nullptr, &Second);
        Signal == SIGINT || Signal == SIGTERM)
      return RunEnd::Interrupted;
  }
}

Expected<RunEnd> runCampaign(const Checker &Tools, Campaign &Store, const Agenda &Work,
                             const RunOptions &Options) {
  // One folder for all temporary files, so that those of a killed worker can be found.
  Expected<TemporaryFolder> Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  Store.adoptScratch(Scratch->path());
  setenv("TMPDIR", Scratch->path().c_str(), /*replace=*/1);
  dropUnfinishedExamples(Store.folder());
  if (Error Problem = Store.settleFindings())
    return Problem;
  if (is_contained(Store.plan()->generators(), CsmithGenerator))
    if (Error Problem = precompileCsmithHeader(Scratch->path()))
      return Problem;
  Expected<RunEnd> End = Supervisor(Tools, Store, Work, Options, Scratch->path()).run();
  if (Error Problem = End ? Store.settleFindings() : End.takeError())
    return Problem;
  return End;
}

} // namespace rmstruct
