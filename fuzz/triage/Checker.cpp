//===- Checker.cpp - The oracle, set up once for many modules -------------===//

#include "fuzz/triage/Checker.h"

#include "driver/Programs.h"

using namespace llvm;

namespace rmstruct {

Expected<Checker> Checker::create(const Subject &Tested) {
  for (StringRef Name : {"clang", "llvm-reduce"})
    if (Error Missing = findLLVMTool(Name).takeError())
      return Missing;
  Expected<PassRunner> Passes = PassRunner::create(Tested.Plugins, Tested.Passes);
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
  return Checker{*Passes, Stock, *Jit, std::move(*Lli), Oracle(*Passes, *Jit)};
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

bool isSameFault(const Failure &Info, const Judgement &Result) {
  return Result.Outcome == Info.Why.Outcome && Result.Signature == Info.Why.Signature;
}

} // namespace rmstruct
