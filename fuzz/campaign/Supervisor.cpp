//===- Supervisor.cpp - Run a campaign's plan in parallel -----------------===//

#include "fuzz/campaign/Supervisor.h"

#include "driver/Files.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Examples.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {
namespace {

using Clock = std::chrono::steady_clock;

/// What a pipe holds on Linux without being read.
constexpr size_t MaxMessage = 65536;

/// A worker writes its record, or the message of an error, into a pipe and exits.
struct Job {
  ProgramId Program;
  int Pipe;
  double Began;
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
  Error launch(const ProgramId &Program);
  [[noreturn]] void work(const ProgramId &Program, pid_t Parent, int Pipe);
  Error collect(pid_t Worker, int Status);
  Error record(Record Result);
  Error recordCrash(const ProgramId &Program, int Status);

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
  std::map<pid_t, Job> Jobs;
  sigset_t Awaited = {};
  sigset_t Unblocked = {};
  Progress Line;
};

} // namespace

Supervisor::Supervisor(const Checker &Tools, Campaign &Store, const Agenda &Work,
                       const RunOptions &Options, StringRef Scratch)
    : Tools(Tools), Store(Store), Work(Work), Options(Options), Scratch(Scratch) {
  sigemptyset(&Awaited);
  for (int Signal : {SIGCHLD, SIGINT, SIGTERM})
    sigaddset(&Awaited, Signal);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &Awaited, &Unblocked);
}

/// What is still running is not recorded, and so is checked again by the next run.
Supervisor::~Supervisor() {
  for (const auto &[Worker, Unfinished] : Jobs) {
    kill(Worker, SIGKILL);
    waitpid(Worker, nullptr, 0);
    close(Unfinished.Pipe);
  }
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

void Supervisor::work(const ProgramId &Program, pid_t Parent, int Pipe) {
  // Out of reach of the terminal's Ctrl-C, but never outliving the supervisor.
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Parent)
    _exit(ExitBadInput);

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
  Expected<Record> Result = checkProgram(Tools, Store, Work, Policy, Program, Scratch);
  int Status = Result ? ExitSuccess : ExitBadInput;
  std::string Text = Result ? toLine(*Result) : toString(Result.takeError());
  std::ignore = write(Pipe, Text.data(), std::min(Text.size(), MaxMessage));
  _exit(Status);
}

Error Supervisor::launch(const ProgramId &Program) {
  outs().flush();
  pid_t Parent = getpid();
  std::array<int, 2> Pipe = {};
  pid_t Worker = pipe2(Pipe.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? fork() : -1;
  if (Worker < 0)
    return createStringError("cannot start a worker: " + sys::StrError());
  if (Worker == 0)
    work(Program, Parent, Pipe[1]);
  close(Pipe[1]);
  Jobs[Worker] = {Program, Pipe[0], secondsRun()};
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

Error Supervisor::recordCrash(const ProgramId &Program, int Status) {
  Record Result = {Program, 0, 0, "worker-crashed", {}};
  Result.Message = WIFSIGNALED(Status)
                       ? formatv("its worker crashes ({0})", strsignal(WTERMSIG(Status))).str()
                       : formatv("its worker exits with status {0}", WEXITSTATUS(Status)).str();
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

Error Supervisor::collect(pid_t Worker, int Status) {
  Job Finished = Jobs.extract(Worker).mapped();
  std::string Text(MaxMessage, '\0');
  Text.resize(std::max<ssize_t>(0, read(Finished.Pipe, Text.data(), Text.size())));
  close(Finished.Pipe);

  if (WIFEXITED(Status) && WEXITSTATUS(Status) == ExitSuccess) {
    Expected<Record> Result = parseRecord(Text);
    ProofSeconds += Result ? Result->ProofSeconds : 0;
    if (Result && Result->failed())
      TriageSeconds += secondsRun() - Finished.Began;
    return Result ? record(std::move(*Result)) : Result.takeError();
  }
  std::string Name = Finished.Program.name();
  if (!Text.empty())
    return createStringError(Name + ": " + Text);
  if (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGKILL)
    return createStringError(Name + ": its worker was killed");
  // Trying it again would stop every later run at the same seed.
  return recordCrash(Finished.Program, Status);
}

Expected<RunEnd> Supervisor::run() {
  while (true) {
    while (Jobs.size() < Options.Jobs) {
      std::optional<ProgramId> Program = nextProgram();
      if (!Program)
        break;
      if (Error Problem = launch(*Program))
        return Problem;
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
    int Status = 0;
    for (pid_t Worker = 0; (Worker = waitpid(-1, &Status, WNOHANG)) > 0;)
      if (Jobs.contains(Worker))
        if (Error Problem = collect(Worker, Status))
          return Problem;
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
