//===- Checker.cpp - The oracle, set up once for many modules -------------===//

#include "fuzz/triage/Checker.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/LLVMOptions.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

Expected<Checker> Checker::create(const Subject &Tested) {
  for (StringRef Name : {"clang", "llvm-reduce"})
    if (Error Missing = findLLVMTool(Name).takeError())
      return Missing;
  if (Error Problem = setLLVMOptions(Tested.LLVMOptions))
    return Problem;
  Expected<PassRunner> Passes = PassRunner::create(Tested.Plugins, Tested.Passes, Tested.Opt);
  if (!Passes)
    return Passes.takeError();
  Expected<LliExecutor> Lli = LliExecutor::create();
  if (!Lli)
    return Lli.takeError();
  Expected<JitExecutor> Jit = JitExecutor::create();
  if (!Jit)
    return Jit.takeError();
  const PassRunner Stock;
  Stock.warmUp();
  return Checker{*Passes, Stock, *Jit, std::move(*Lli), Oracle(*Passes, *Jit), Tested.Test};
}

Expected<std::optional<std::string>> Checker::prepare(StringRef IR, StringRef Pipeline) const {
  if (Pipeline.empty())
    return IR.str();
  Expected<PassResult> Result = Stock.run(IR, Pipeline, Limits::ofCpu(60));
  if (!Result)
    return Result.takeError();
  if (Result->Outcome != Verdict::Match)
    return std::nullopt;
  return std::move(Result->Bitcode);
}

std::optional<std::string> Checker::wholeProgram(Trial T) const {
  if (T.Bench.empty())
    return std::move(T.Subject);
  T.LinksAfterwards = false;
  std::optional<Trial> Linked = expectedToOptional(Judge.prepare(T)).value_or(std::nullopt);
  return Linked ? std::optional(std::move(Linked->Subject)) : std::nullopt;
}

Expected<Judgement> Checker::screen(const Trial &T,
                                    const std::optional<Behaviour> &Reference) const {
  if (!Reference)
    return Judge.examine(T, Jit);
  Expected<PassResult> Output = Judge.flatten(T);
  if (!Output)
    return Output.takeError();
  Trial Brief = T;
  Brief.Setup.Limit.CpuSeconds =
      std::min(T.Setup.Limit.CpuSeconds, 1 + (30 * Reference->CpuSeconds));
  Expected<Judgement> Result = Judge.compare(Brief, *Output, Jit, &*Reference);
  // The oracle's own optimiser had that limit too.
  if (Result && Result->Outcome == Verdict::PassTimeout && Result->Failed)
    return Judge.compare(T, *Output, Jit, &*Reference);
  return Result;
}

/// As for llvm-reduce, \p Command gets the path of a module, and exits with 0 if that is
/// interesting.
static Expected<Judgement> askTest(std::vector<std::string> Command, const Trial &T) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = parseModule(T.Subject, Context);
  if (!M)
    return M.takeError();
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  Command.push_back(Folder->file("module.ll"));
  if (Error Problem = writeFileAtomically(Command.back(), toText(**M)))
    return Problem;
  // It may start a sanitizer, which needs all the address space.
  ChildSetup Setup = {T.Setup.Limit};
  Setup.Limit.MemoryBytes = 0;
  Expected<ChildResult> Ran = runCommand(Setup, Command);
  if (!Ran)
    return Ran.takeError();
  Judgement Result;
  Result.Outcome = Ran->succeeded()               ? Verdict::Interesting
                   : Ran->End == Ending::TimedOut ? Verdict::Inconclusive
                                                  : Verdict::Match;
  Result.Signature = sys::path::filename(Command.front()).str();
  for (const std::string &Argument : ArrayRef(Command).drop_front().drop_back())
    Result.Signature += " " + Argument;
  Result.Detail = "the test " + Ran->describeEnding();
  return Result;
}

Expected<Judgement> Checker::replay(const Trial &T) const {
  return Test.empty() ? Judge.examine(T, Lli) : askTest(Test, T);
}

bool isSameFault(const Failure &Info, const Judgement &Result) {
  return Result.Outcome == Info.Why.Outcome && Result.Signature == Info.Why.Signature;
}

} // namespace rmstruct
