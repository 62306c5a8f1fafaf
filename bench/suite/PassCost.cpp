//===- PassCost.cpp - The time and memory of a pipeline on a module -------===//

#include "bench/suite/PassCost.h"

#include "oracle/Modules.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"

#include <climits>
#include <ctime>

using namespace llvm;

namespace rmstruct {

/// As much as the main thread of `opt` usually has.
static constexpr std::optional<unsigned> StackBytes = 8 << 20;

/// The size after \p Key in this process's status file.
static int64_t statusBytes(StringRef Key) {
  int64_t Kilobytes = 0;
  if (const auto Status = MemoryBuffer::getFileAsStream("/proc/self/status"))
    (*Status)->getBuffer().split(Key).second.ltrim().consumeInteger(10, Kilobytes);
  return Kilobytes * 1024;
}

/// Replies with the peak memory, a space and the time trace.
static void profileHere(const PassRunner &Runner, StringRef Pipeline, StringRef Bitcode) {
  const int64_t Inherited = statusBytes("RssAnon:");
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(Bitcode, Context));
  // With this granularity, the trace keeps the total of each scope and nothing else.
  timeTraceProfilerInitialize(UINT_MAX, "");
  cantFail(Runner.runHere(*M, Pipeline));
  // LLVM's code is paged in as it runs, and says nothing about the input.
  const int64_t Peak = statusBytes("VmHWM:") - statusBytes("RssFile:") - Inherited;

  SmallString<1024> Answer;
  raw_svector_ostream OS(Answer);
  OS << std::max<int64_t>(Peak, 0) << ' ';
  timeTraceProfilerWrite(OS);
  reply(Answer);
}

static std::map<std::string, double> phasesIn(const json::Value &Trace) {
  std::map<std::string, double> Seconds;
  for (const json::Value &Entry : *Trace.getAsObject()->getArray("traceEvents")) {
    const json::Object &Event = *Entry.getAsObject();
    StringRef Name = Event.getString("name").value_or("");
    if (Name.consume_front("Total rm-struct:"))
      Seconds[Name.trim().str()] = Event.getNumber("dur").value_or(0) / 1e6;
  }
  return Seconds;
}

Expected<Profile> profilePipeline(const PassRunner &Runner, StringRef Pipeline, StringRef Bitcode) {
  Expected<ChildResult> Child = runForked({benchmarkLimits()}, [&] {
    // A new thread gets a heap of its own. In the inherited one, holes would be filled uncounted.
    llvm::thread(StackBytes, [&] { profileHere(Runner, Pipeline, Bitcode); }).join();
    return 0;
  });
  if (!Child)
    return Child.takeError();
  if (!Child->succeeded())
    return createStringError(Pipeline + " " + Child->describeEnding() + "\n" + Child->Stderr);

  Profile Result;
  StringRef Answer = Child->Reply;
  Answer.consumeInteger(10, Result.PeakBytes);
  Expected<json::Value> Trace = json::parse(Answer);
  if (!Trace)
    return Trace.takeError();
  Result.PhaseSeconds = phasesIn(*Trace);
  return Result;
}

double cpuSecondsOf(function_ref<void()> Work) {
  const std::clock_t Start = std::clock();
  Work();
  return static_cast<double>(std::clock() - Start) / CLOCKS_PER_SEC;
}

} // namespace rmstruct
