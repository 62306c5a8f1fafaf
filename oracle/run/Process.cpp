//===- Process.cpp - Run untrusted work in a limited child ----------------===//
//
//   caller -> warden -> child -> whatever the child starts
//
// The warden keeps the time, adopts the child's orphans and ends them all. It outlives a killed
// caller just long enough to do so. A caller that takes its own steps is its own warden. The
// streams are in-memory files: nothing has to drain them, and the file size limit bounds them.
//
//===----------------------------------------------------------------------===//

#include "oracle/run/Process.h"

#include "oracle/run/Steps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {
namespace {

using Clock = std::chrono::steady_clock;

/// The child's descriptors, by number. Only the warden keeps the last.
enum Stream : uint8_t { StdinFd, StdoutFd, StderrFd, ReplyFd, OutcomeFd, StreamCount };

/// What the warden tells the caller.
struct WardenReport {
  int WaitStatus = 0;
  bool TimedOut = false;
  rusage Usage = {};
  /// The `errno` of a failure to start the child.
  int StartError = 0;
};

class MemoryFile {
public:
  MemoryFile() : Fd(memfd_create("rm-struct", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() {
    if (Fd >= 0)
      close(Fd);
  }

  int descriptor() const { return Fd; }

  std::string contents() const {
    struct stat Status = {};
    fstat(Fd, &Status);
    std::string Bytes(Status.st_size, '\0');
    Bytes.resize(std::max<ssize_t>(0, pread(Fd, Bytes.data(), Bytes.size(), 0)));
    return Bytes;
  }

private:
  int Fd;
};

using Streams = std::array<MemoryFile, StreamCount>;

} // namespace

static bool writeAll(int Fd, StringRef Bytes) {
  while (!Bytes.empty()) {
    ssize_t Written = sys::RetryAfterSignal(-1, ::write, Fd, Bytes.data(), Bytes.size());
    if (Written < 0)
      return false;
    Bytes = Bytes.drop_front(Written);
  }
  return true;
}

static double secondsSince(Clock::time_point Start) {
  return std::chrono::duration<double>(Clock::now() - Start).count();
}

static timespec toTimespec(double Seconds) {
  double Whole = std::floor(Seconds);
  return {static_cast<time_t>(Whole), static_cast<long>((Seconds - Whole) * 1e9)};
}

static std::string readProcFile(const Twine &Path) {
  auto Buffer = MemoryBuffer::getFileAsStream(Path);
  return Buffer ? (*Buffer)->getBuffer().str() : "";
}

uint64_t addressSpaceInUse() {
  uint64_t Pages = 0;
  StringRef(readProcFile("/proc/self/statm")).split(' ').first.getAsInteger(10, Pages);
  return Pages * getpagesize();
}

static void lowerLimit(int Resource, uint64_t Value) {
  rlimit Limit = {};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = Limit.rlim_max = std::min<rlim_t>(Value, Limit.rlim_max);
  setrlimit(Resource, &Limit);
}

/// RLIMIT_CPU counts whole seconds. These timers are finer, and also survive an exec.
void endAfter(double CpuSeconds, double WallSeconds) {
  for (const auto &[Kind, Seconds] :
       {std::pair(ITIMER_PROF, CpuSeconds), std::pair(ITIMER_REAL, WallSeconds)}) {
    const timespec Span = toTimespec(Seconds);
    const itimerval Timer = {{0, 0}, {Span.tv_sec, Span.tv_nsec / 1000}};
    setitimer(Kind, &Timer, nullptr);
  }
}

static void applyLimits(const Limits &Limit) {
  lowerLimit(RLIMIT_CORE, 0);
  if (Limit.OutputBytes)
    lowerLimit(RLIMIT_FSIZE, Limit.OutputBytes + 1);
  if (Limit.MemoryBytes)
    lowerLimit(RLIMIT_AS, addressSpaceInUse() + Limit.MemoryBytes);
  endAfter(Limit.CpuSeconds, 0);
}

[[noreturn]] static void becomeChild(const ChildSetup &Setup, function_ref<int()> Body) {
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  close(OutcomeFd);
  takeStepsHere(false);
  if (!Setup.Directory.empty() && chdir(Setup.Directory.c_str()) != 0)
    std::abort();
  for (int Signal = 1; Signal < NSIG; ++Signal)
    signal(Signal, SIG_DFL);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  for (const auto &[Name, Value] : Setup.Environment)
    setenv(Name.c_str(), Value.c_str(), /*replace=*/1);
  applyLimits(Setup.Limit);
  int Status = Body();
  outs().flush();
  fflush(nullptr);
  _exit(Status);
}

static void killOwnChildren() {
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry("/proc", Failure), End; !Failure && Entry != End;
       Entry.increment(Failure)) {
    pid_t Process = 0;
    if (sys::path::filename(Entry->path()).getAsInteger(10, Process))
      continue;
    // The line reads "PID (NAME) STATE PARENT ...".
    std::string Line = readProcFile(Entry->path() + "/stat");
    StringRef Field = StringRef(Line).rsplit(") ").second.split(' ').second.split(' ').first;
    pid_t Parent = 0;
    if (!Field.getAsInteger(10, Parent) && Parent == getpid())
      kill(Process, SIGKILL);
  }
}

/// Ends the descendants that left the child's process group. Each round adopts the next generation.
static void endStragglers() {
  for (pid_t Reaped = 0; Reaped >= 0;) {
    Reaped = waitpid(-1, nullptr, WNOHANG);
    if (Reaped == 0) {
      killOwnChildren();
      waitpid(-1, nullptr, 0);
    }
  }
}

/// Whether each thread of \p Child waits, with no time limit, for what only another one can do.
static bool allThreadsWait(pid_t Child) {
  std::error_code Failure;
  for (sys::fs::directory_iterator Thread("/proc/" + Twine(Child) + "/task", Failure), End;
       !Failure && Thread != End; Thread.increment(Failure)) {
    // The line reads "NUMBER ADDRESS OPERATION VALUE TIMEOUT ...".
    const std::string Line = readProcFile(Thread->path() + "/syscall");
    const SmallVector<StringRef> Words(split(Line, ' '));
    // A process that it has started could share the futex.
    if (Words.size() < 5 || Words[0] != std::to_string(SYS_futex) || Words[4] != "0x0" ||
        !readProcFile(Thread->path() + "/children").empty())
      return false;
  }
  return !Failure;
}

/// Threads are looked at one by one, so they are stuck only if none has run since \p LastCpu.
static bool isDeadlocked(pid_t Child, timespec &LastCpu) {
  clockid_t Cpu = {};
  timespec Now = {};
  const bool Waits = allThreadsWait(Child);
  if (clock_getcpuclockid(Child, &Cpu) != 0 || clock_gettime(Cpu, &Now) != 0)
    return false;
  const timespec Before = std::exchange(LastCpu, Now);
  return Waits && Now.tv_sec == Before.tv_sec && Now.tv_nsec == Before.tv_nsec;
}

/// Returns false if time runs out, or is sure to, or the caller dies first. Does not reap, so that
/// the number of the child's group cannot be reused before the group is killed.
static bool awaitChild(pid_t Child, const sigset_t &Awaited, double Seconds) {
  constexpr double PollSeconds = 1;
  Clock::time_point Start = Clock::now();
  timespec LastCpu = {};
  while (true) {
    siginfo_t Info = {};
    if (waitid(P_PID, Child, &Info, WEXITED | WNOHANG | WNOWAIT) == 0 && Info.si_pid == Child)
      return true;
    double Left = Seconds - secondsSince(Start);
    if (Left <= 0)
      return false;
    timespec Pause = toTimespec(std::min(Left, PollSeconds));
    const int Signal = sigtimedwait(&Awaited, nullptr, &Pause);
    if (Signal < 0 && errno == EAGAIN && isDeadlocked(Child, LastCpu))
      return false;
    if (Signal == SIGTERM) {
      // It stays blocked until the child is gone.
      raise(SIGTERM);
      return false;
    }
  }
}

/// Gives each stream its number and closes everything else, such as the caller's locks.
static void installStreams(const Streams &Files) {
  std::array<int, StreamCount> Moved = {};
  for (int Number = 0; Number < StreamCount; ++Number)
    Moved[Number] = fcntl(Files[Number].descriptor(), F_DUPFD, StreamCount);
  for (int Number = 0; Number < StreamCount; ++Number)
    dup2(Moved[Number], Number);
  closefrom(StreamCount);
  fcntl(ReplyFd, F_SETFD, FD_CLOEXEC);
}

/// Blocks the signals that a warden waits for, and returns them.
static sigset_t blockAwaited(sigset_t *Before = nullptr) {
  sigset_t Awaited;
  sigemptyset(&Awaited);
  sigaddset(&Awaited, SIGCHLD);
  sigaddset(&Awaited, SIGTERM);
  sigprocmask(SIG_BLOCK, &Awaited, Before);
  signal(SIGCHLD, SIG_DFL);
  return Awaited;
}

/// \p Child is what `fork` has just returned.
static WardenReport watchToItsEnd(pid_t Child, const sigset_t &Awaited, const Limits &Limit) {
  WardenReport Result;
  if (Child < 0) {
    Result.StartError = errno;
    return Result;
  }
  Result.TimedOut = !awaitChild(Child, Awaited, Limit.WallSeconds);
  kill(Child, SIGKILL);
  kill(-Child, SIGKILL);
  wait4(Child, &Result.WaitStatus, 0, &Result.Usage);
  endStragglers();
  return Result;
}

[[noreturn]] static void becomeWarden(pid_t Caller, const Streams &Files, const ChildSetup &Setup,
                                      function_ref<int()> Body) {
  const sigset_t Awaited = blockAwaited();
  setsid();
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != Caller)
    _exit(0);
  installStreams(Files);
  const pid_t Child = fork();
  if (Child == 0)
    becomeChild(Setup, Body);
  const WardenReport Result = watchToItsEnd(Child, Awaited, Setup.Limit);
  writeAll(OutcomeFd, {reinterpret_cast<const char *>(&Result), sizeof(Result)});
  _exit(0);
}

static WardenReport runUnderWarden(const Streams &Files, const ChildSetup &Setup,
                                   function_ref<int()> Body) {
  WardenReport Reported;
  const pid_t Caller = getpid();
  const pid_t Warden = fork();
  if (Warden == 0)
    becomeWarden(Caller, Files, Setup, Body);
  if (Warden < 0) {
    Reported.StartError = errno;
    return Reported;
  }
  // A warden that reports nothing was killed, and so was its child.
  sys::RetryAfterSignal(-1, ::waitpid, Warden, &Reported.WaitStatus, 0);
  if (std::string Bytes = Files[OutcomeFd].contents(); Bytes.size() == sizeof(Reported))
    std::memcpy(&Reported, Bytes.data(), sizeof(Reported));
  return Reported;
}

static WardenReport runAsWarden(const Streams &Files, const ChildSetup &Setup,
                                function_ref<int()> Body) {
  sigset_t Before;
  const sigset_t Awaited = blockAwaited(&Before);
  const pid_t Child = fork();
  if (Child == 0) {
    installStreams(Files);
    becomeChild(Setup, Body);
  }
  const WardenReport Result = watchToItsEnd(Child, Awaited, Setup.Limit);
  sigprocmask(SIG_SETMASK, &Before, nullptr);
  return Result;
}

static Error cannotStart(int Number) {
  return createStringError("cannot start a child process: " + sys::StrError(Number));
}

static void classify(const WardenReport &Reported, const Limits &Limit, ChildResult &Result) {
  int Signal = WIFSIGNALED(Reported.WaitStatus) ? WTERMSIG(Reported.WaitStatus) : 0;
  uint64_t Printed = std::max(Result.Stdout.size(), Result.Stderr.size());
  if (Signal == SIGXFSZ || (Limit.OutputBytes && Printed > Limit.OutputBytes))
    Result.End = Ending::Flooded;
  else if (Reported.TimedOut || Signal == SIGPROF)
    Result.End = Ending::TimedOut;
  else if (Signal)
    std::tie(Result.End, Result.Code) = std::pair(Ending::Crashed, Signal);
  else
    Result.Code = WEXITSTATUS(Reported.WaitStatus);
}

Expected<ChildResult> runForked(const ChildSetup &Setup, function_ref<int()> Body) {
  Streams Files;
  for (const MemoryFile &File : Files)
    if (File.descriptor() < 0)
      return cannotStart(errno);
  if (!writeAll(Files[StdinFd].descriptor(), Setup.Stdin))
    return cannotStart(errno);
  lseek(Files[StdinFd].descriptor(), 0, SEEK_SET);
  if (!Setup.Directory.empty() && access(Setup.Directory.c_str(), X_OK) != 0)
    return cannotStart(errno);

  // The child would otherwise print what the caller has buffered.
  outs().flush();
  fflush(nullptr);
  Clock::time_point Start = Clock::now();
  const WardenReport Reported =
      (takesStepsHere() ? runAsWarden : runUnderWarden)(Files, Setup, Body);
  if (Reported.StartError)
    return cannotStart(Reported.StartError);

  ChildResult Result;
  Result.WallSeconds = secondsSince(Start);
  for (timeval Time : {Reported.Usage.ru_utime, Reported.Usage.ru_stime})
    Result.CpuSeconds += Time.tv_sec + (Time.tv_usec / 1e6);
  Result.Stdout = Files[StdoutFd].contents();
  Result.Stderr = Files[StderrFd].contents();
  Result.Reply = Files[ReplyFd].contents();
  classify(Reported, Setup.Limit, Result);
  return Result;
}

void execute(ArrayRef<std::string> Command) {
  std::vector<std::string> Copies(Command.begin(), Command.end());
  std::vector<char *> Arguments;
  Arguments.reserve(Copies.size() + 1);
  for (std::string &Argument : Copies)
    Arguments.push_back(Argument.data());
  Arguments.push_back(nullptr);
  execv(Arguments.front(), Arguments.data());
}

Expected<ChildResult> runCommand(const ChildSetup &Setup, ArrayRef<std::string> Command) {
  Expected<ChildResult> Result = runForked(Setup, [&] {
    execute(Command);
    reply(sys::StrError());
    return 1;
  });
  if (Result && !Result->Reply.empty())
    return createStringError(Command.front() + ": " + Result->Reply);
  return Result;
}

Expected<std::string> locateProgram(StringRef Name) {
  if (Name.empty())
    return "";
  const ErrorOr<std::string> Found = sys::findProgramByName(Name);
  if (!Found || !sys::fs::can_execute(*Found))
    return createStringError(Name + ": there is no such program, or it is not executable");
  // A link stays as it is, since one binary may be several tools.
  SmallString<128> Path(*Found);
  std::ignore = sys::fs::make_absolute(Path);
  sys::path::remove_dots(Path);
  return Path.str().str();
}

void reply(StringRef Bytes) { writeAll(ReplyFd, Bytes); }

std::string ChildResult::describeEnding() const {
  switch (End) {
  case Ending::Exited:
    return "exits with status " + std::to_string(Code);
  case Ending::Crashed:
    return "crashes (" + std::string(strsignal(Code)) + ")";
  case Ending::TimedOut:
    return "runs out of time";
  case Ending::Flooded:
    return "exceeds the output limit";
  }
  llvm_unreachable("every ending is handled");
}

} // namespace rmstruct
