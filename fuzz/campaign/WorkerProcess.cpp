//===- WorkerProcess.cpp - A child that checks the programs it is sent ----===//
//
// An order is an `OrderHead` and the name of the generator. An answer is an `AnswerKind` and then
// the record, or the message of an error. Each is one packet on a socket.
//
//===----------------------------------------------------------------------===//

#include "fuzz/campaign/WorkerProcess.h"

#include "oracle/run/Steps.h"

#include "llvm/Support/Errno.h"

#include <array>
#include <cstring>
#include <fcntl.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {
namespace {

struct OrderHead {
  uint64_t Seed;
  ReductionBudget Budget;
  bool HasTime;
  bool MayProve;
};

enum class AnswerKind : char { Ready = 'r', Last = 'l', Failed = 'f' };

} // namespace

static constexpr size_t MaxPacket = 65536;
/// A fresh worker takes over after so many, which bounds what leaks.
static constexpr unsigned MaxProgramsOfWorker = 200;

static void sendPacket(int Socket, StringRef Bytes) {
  // The supervisor learns of a worker's end from `waitpid`.
  std::ignore = send(Socket, Bytes.data(), std::min(Bytes.size(), MaxPacket), MSG_NOSIGNAL);
}

static std::string receivePacket(int Socket, int Flags) {
  std::string Bytes(MaxPacket, '\0');
  Bytes.resize(std::max<ssize_t>(
      0, sys::RetryAfterSignal(-1, ::recv, Socket, Bytes.data(), Bytes.size(), Flags)));
  return Bytes;
}

/// A careful worker says what has gone wrong, so this one need not, nor print a stack.
static void becomeFast() {
  const int Null = open("/dev/null", O_RDWR);
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    dup2(Null, Stream);
  close(Null);
  for (int Signal = 1; Signal < NSIG; ++Signal)
    signal(Signal, SIG_DFL);
  const rlimit NoCore = {};
  setrlimit(RLIMIT_CORE, &NoCore);
  // Memory that goes back to the system is faulted in again for the next module.
  constexpr int KeptBytes = 16 << 20;
  mallopt(M_TRIM_THRESHOLD, KeptBytes);
  mallopt(M_MMAP_THRESHOLD, KeptBytes);
  takeStepsHere(true);
}

[[noreturn]] static void serve(WorkerProcess::Surroundings &Given, Pace How, pid_t Supervisor,
                               int Socket) {
  // Out of reach of the terminal's Ctrl-C, but never outliving the supervisor.
  setpgid(0, 0);
  signal(SIGTERM, SIG_DFL);
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != Supervisor)
    _exit(0);
  if (How == Pace::Fast)
    becomeFast();

  AnswerKind Kind = AnswerKind::Ready;
  for (unsigned Count = 1; Kind == AnswerKind::Ready; ++Count) {
    const std::string Order = receivePacket(Socket, 0);
    OrderHead Head = {};
    if (Order.size() < sizeof(Head))
      break;
    std::memcpy(&Head, Order.data(), sizeof(Head));
    Given.Policy.Budget = Head.Budget;
    Given.Policy.HasTime = Head.HasTime;
    Given.Policy.MayProve = Head.MayProve;
    Expected<Record> Result =
        checkProgram(Given.Tools, Given.Store, Given.Work, Given.Policy,
                     {Order.substr(sizeof(Head)), Head.Seed}, Given.HeaderFolder);
    if (!Result)
      Kind = AnswerKind::Failed;
    else if (!takesStepsHere() || Count == MaxProgramsOfWorker)
      Kind = AnswerKind::Last;
    sendPacket(Socket,
               static_cast<char>(Kind) + (Result ? toLine(*Result) : toString(Result.takeError())));
    kill(Supervisor, WorkerProcess::AnswerSignal);
  }
  _exit(0);
}

Expected<std::unique_ptr<WorkerProcess>> WorkerProcess::start(Surroundings Given, Pace How) {
  outs().flush();
  const pid_t Supervisor = getpid();
  std::array<int, 2> Ends = {};
  const pid_t Id =
      socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, Ends.data()) == 0 ? fork() : -1;
  if (Id < 0)
    return createStringError("cannot start a worker: " + sys::StrError());
  if (Id == 0)
    serve(Given, How, Supervisor, Ends[1]);
  close(Ends[1]);
  return std::make_unique<WorkerProcess>(Id, Ends[0], How);
}

WorkerProcess::~WorkerProcess() {
  if (!Ending) {
    kill(Id, SIGTERM);
    kill(Id, SIGCONT);
    sys::RetryAfterSignal(-1, ::waitpid, Id, nullptr, 0);
  }
  close(Socket);
}

void WorkerProcess::order(const ProgramId &Program, const TriagePolicy &Policy) const {
  const OrderHead Head = {Program.Seed, Policy.Budget, Policy.HasTime, Policy.MayProve};
  sendPacket(Socket,
             std::string(reinterpret_cast<const char *>(&Head), sizeof(Head)) + Program.Generator);
}

Expected<std::optional<Record>> WorkerProcess::takeAnswer() {
  const std::string Answer = receivePacket(Socket, MSG_DONTWAIT);
  if (Answer.empty())
    return std::nullopt;
  const auto Kind = static_cast<AnswerKind>(Answer.front());
  TakesMore = Kind == AnswerKind::Ready;
  const StringRef Text = StringRef(Answer).drop_front();
  if (Kind == AnswerKind::Failed)
    return createStringError(Text);
  return parseRecord(Text);
}

std::optional<int> WorkerProcess::ending() {
  if (int Status = 0; !Ending && waitpid(Id, &Status, WNOHANG) == Id)
    Ending = Status;
  return Ending;
}

} // namespace rmstruct
