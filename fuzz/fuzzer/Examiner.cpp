//===- Examiner.cpp - Judge one input of the fuzzer -----------------------===//

#include "fuzz/fuzzer/Examiner.h"

#include "fuzz/fuzzer/Recovery.h"
#include "oracle/Modules.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"

using namespace llvm;

namespace rmstruct {

Examiner::Examiner(Checker Tools, const Subject &Tested, JitExecutor::Transform InChild)
    : Tools(std::move(Tools)), Jit(this->Tools.Jit.with(std::move(InChild))),
      Pipeline(Tested.Passes), Confirmation{Limits::ofCpu(Tested.Timeout)} {}

Error Examiner::runPipeline(Module &M) {
  Times Start = Times::now();
  if (Error Failure = Tools.Passes.runHere(M, Pipeline))
    return Failure;
  Done.InPass += Times::now() - Start;
  // Another pipeline makes no promise about a second run.
  return Pipeline == DefaultPipeline ? Tools.Passes.runHere(M, SecondRunAfter) : Error::success();
}

Expected<Judgement> Examiner::compare(StringRef IR, const Module &Flattened) {
  const RunSetup Setup = {Limits::ofCpu(2)};
  PassResult Output;
  Output.Bitcode = toBitcode(Flattened);
  // Doing as the seed did settles it without running the input, and so does a seed that hangs.
  auto Seed = Remembered.find(Flattened.getSourceFileName());
  if (Seed != Remembered.end()) {
    Expected<Judgement> Quick = judge(IR, Output, Jit, Setup, &Seed->second);
    if (!Quick || Quick->Outcome == Verdict::Match || !Seed->second.finished())
      return Quick;
  }

  Expected<Judgement> Result = judge(IR, Output, Jit, Setup);
  if (Result && (Result->Outcome == Verdict::Match || Result->Original->End == Ending::TimedOut))
    Remembered.insert_or_assign(Flattened.getSourceFileName(), *Result->Original);
  if (!Result || Result->Outcome != Verdict::Mismatch)
    return Result;
  return judge(IR, Output, Tools.Lli, Confirmation);
}

Expected<std::optional<Judgement>> Examiner::examine(StringRef IR) {
  auto Context = std::make_unique<LLVMContext>();
  const PassListener &Listener = PassListener::attachTo(*Context);
  std::unique_ptr<Module> M;
  if (!survives([&] { M = expectedToOptional(parseModule(IR, *Context)).value_or(nullptr); }))
    BuryPointer(std::move(Context));
  if (!M) {
    ++Done.Invalid;
    return std::nullopt;
  }

  ++Done.Examined;
  bool Runnable = whyNotRunnable(*M).empty();
  if (Error Failure = runPipeline(*M))
    return Failure;
  Judgement Unrun = judgeWithoutRunning(Listener.resultFor(*M));
  if (!Runnable || Unrun.Outcome != Verdict::Match)
    return Unrun;
  Expected<Judgement> Result = compare(IR, *M);
  if (Result)
    ++(Result->Outcome == Verdict::Inconclusive ? Done.Inconclusive : Done.Compared);
  return Result;
}

} // namespace rmstruct
