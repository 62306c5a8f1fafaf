//===- Steps.cpp - Compile in a child, or for speed in this process -------===//

#include "oracle/run/Steps.h"

#include "oracle/run/Times.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <csignal>
#include <sys/prctl.h>
#include <sys/wait.h>

using namespace llvm;

namespace rmstruct {

static bool StepsAreTakenHere = false;

void takeStepsHere(bool IsOn) {
  StepsAreTakenHere = IsOn;
  prctl(PR_SET_CHILD_SUBREAPER, IsOn ? 1 : 0);
}

bool takesStepsHere() { return StepsAreTakenHere; }

bool stepRanOutOfTime(int WaitStatus) {
  return WIFSIGNALED(WaitStatus) && is_contained({SIGPROF, SIGALRM}, WTERMSIG(WaitStatus));
}

static ChildResult runWithin(const Limits &Limit, function_ref<std::string()> Work) {
  rlimit Usual = {};
  getrlimit(RLIMIT_AS, &Usual);
  rlimit Lower = Usual;
  if (Limit.MemoryBytes)
    Lower.rlim_cur = std::min<rlim_t>(Usual.rlim_cur, addressSpaceInUse() + Limit.MemoryBytes);
  setrlimit(RLIMIT_AS, &Lower);
  endAfter(Limit.CpuSeconds, Limit.WallSeconds);
  const Times Start = Times::now();
  ChildResult Result;
  Result.Reply = Work();
  const Times Spent = Times::now() - Start;
  endAfter(0, 0);
  setrlimit(RLIMIT_AS, &Usual);
  Result.WallSeconds = Spent.Wall;
  Result.CpuSeconds = Spent.Cpu;
  return Result;
}

Expected<ChildResult> runStep(const ChildSetup &Setup, function_ref<std::string()> Work) {
  assert(Setup.Stdin.empty() && Setup.Environment.empty() && "only a child can have these");
  if (!StepsAreTakenHere)
    return runForked(Setup, [&] {
      reply(Work());
      return 0;
    });
  if (Setup.Directory.empty())
    return runWithin(Setup.Limit, Work);
  SmallString<128> Home;
  std::error_code Failure = sys::fs::current_path(Home);
  if (!Failure)
    Failure = sys::fs::set_current_path(Setup.Directory);
  if (Failure)
    return createFileError(Setup.Directory, Failure);
  ChildResult Result = runWithin(Setup.Limit, Work);
  if (const std::error_code Lost = sys::fs::set_current_path(Home))
    return createFileError(Home, Lost);
  return Result;
}

} // namespace rmstruct
