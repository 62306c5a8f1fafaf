//===- NativeKernel.cpp - A kernel built with -O2, ready to be timed ------===//

#include "bench/suite/NativeKernel.h"

#include "driver/Programs.h"
#include "driver/ReadIR.h"
#include "oracle/Modules.h"
#include "oracle/run/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// A test bench may be over sooner than a process starts, so this calls it many times, each with
/// its global variables as they were at first. The last line of stderr is the time taken.
static constexpr StringLiteral Stopwatch = R"(
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
extern char __data_start[], _end[];
int timed_main(int argc, char **argv);
static double now(void) {
  struct timespec time;
  /* Under a CPU limit, the clock of the process advances only at ticks. */
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}
int main(int argc, char **argv) {
  size_t size = _end - __data_start;
  char *globals = memcpy(malloc(size), __data_start, size);
  int runs = atoi(argv[1]);
  double seconds = 0;
  argv[1] = NULL;
  while (runs--) {
    memcpy(__data_start, globals, size);
    double start = now();
    int status = timed_main(1, argv);
    seconds += now() - start;
    if (status)
      return status;
  }
  fprintf(stderr, "\n%.9f", seconds);
}
)";

static Expected<ChildResult> runIn(const TemporaryFolder &Folder, ArrayRef<std::string> Command) {
  Expected<ChildResult> Child = runCommand({Limits::ofCpu(300), Folder.path()}, Command);
  if (Child && !Child->succeeded())
    return createStringError(sys::path::filename(Command.front()) + " " + Child->describeEnding() +
                             "\n" + Child->Stderr);
  return Child;
}

static Error writeForStopwatch(StringRef Bitcode, StringRef Path) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(Bitcode, Context));
  M->getFunction("main")->setName("timed_main");
  return writeModule(*M, Path);
}

Expected<NativeKernel> NativeKernel::build(StringRef Bitcode) {
  Expected<std::string> Clang = findLLVMTool("clang++");
  if (!Clang)
    return Clang.takeError();
  Expected<TemporaryFolder> Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  NativeKernel Kernel(std::move(*Scratch));
  const TemporaryFolder &Folder = Kernel.Folder;

  if (Error Failure = writeForStopwatch(Bitcode, Folder.file("plain.bc")))
    return Failure;
  if (Error Failure = writeFileAtomically(Folder.file("stopwatch.c"), Stopwatch))
    return Failure;
  const std::vector<std::string> Commands[] = {
      {*Clang, "-O2", "-c", "-emit-llvm", "plain.bc", "-o", "optimised.bc"},
      {*Clang, "-O2", "-Xclang", "-disable-llvm-passes", "optimised.bc", "-xc", "stopwatch.c", "-o",
       "kernel"}};
  for (const std::vector<std::string> &Command : Commands)
    if (Error Failure = runIn(Folder, Command).takeError())
      return Failure;

  LLVMContext Context;
  Expected<std::unique_ptr<Module>> Optimised = readModule(Folder.file("optimised.bc"), Context);
  if (!Optimised)
    return Optimised.takeError();
  Kernel.Instructions = (*Optimised)->getInstructionCount();
  if (Error Failure = Kernel.run(1).moveInto(Kernel.FirstRun))
    return Failure;
  return Kernel;
}

Expected<NativeKernel::Run> NativeKernel::run(unsigned Calls) const {
  Expected<ChildResult> Child = runIn(Folder, {Folder.file("kernel"), std::to_string(Calls)});
  if (!Child)
    return Child.takeError();
  Run Result = {std::move(Child->Stdout)};
  if (!to_float(StringRef(Child->Stderr).rsplit('\n').second, Result.Seconds))
    return createStringError("the kernel exits instead of returning from main");
  return Result;
}

Expected<double> NativeKernel::seconds(unsigned Runs) const {
  Expected<Run> Result = run(Runs);
  if (!Result)
    return Result.takeError();
  return Result->Seconds;
}

} // namespace rmstruct
