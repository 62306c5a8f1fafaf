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
  return Checker{std::move(*Passes), PassRunner(), std::move(*Jit), std::move(*Lli)};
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

Expected<Judgement> Checker::check(const Evidence &Case, StringRef IR, const Executor *Runner,
                                   const Behaviour *Known) const {
  RunSetup Setup = Case.runSetup();
  Expected<PassResult> Flattened = Passes.run(IR, Case.Info.pipeline(), Setup.Limit);
  if (!Flattened)
    return Flattened.takeError();
  // LLVM's own passes are free to make new structs.
  if (Case.Info.FollowUp == OptimiseAfter)
    Flattened->StructsLeft.clear();
  if (!Runner)
    return judgeWithoutRunning(*Flattened);
  return judge(IR, *Flattened, *Runner, Setup, Known);
}

Expected<Judgement> Checker::examine(Evidence &Case, StringRef IR, const Executor *Runner,
                                     const Behaviour *Known) const {
  Expected<Judgement> With = check(Case, IR, Runner, Known);
  if (!With || !isFinding(With->Outcome) || Case.Info.FollowUp.empty())
    return With;
  std::string FollowUp = std::exchange(Case.Info.FollowUp, "");
  Expected<Judgement> Without = check(Case, IR, Runner, Known);
  if (!Without || Without->Outcome != Verdict::Match)
    return Without;

  if (FollowUp != SecondRunAfter) {
    Expected<std::optional<std::string>> Control =
        prepare(IR, FollowUp == AlignmentAfter ? StringRef(AlignmentControl) : FollowUp);
    if (!Control)
      return Control.takeError();
    if (!*Control)
      return Without;
    if (With->Outcome == Verdict::Mismatch) {
      Expected<Behaviour> Seen = Runner->run(**Control, Case.runSetup());
      if (!Seen)
        return Seen.takeError();
      if (firstDifference(*With->Original, *Seen))
        return Without;
    }
  }
  Case.Info.FollowUp = FollowUp;
  return With;
}

bool isSameFault(const Failure &Info, const Judgement &Result) {
  return Result.Outcome == Info.Why.Outcome &&
         (Result.Signature.empty() || Result.Signature == Info.Why.Signature);
}

} // namespace rmstruct
