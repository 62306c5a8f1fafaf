//===- Blame.cpp - Findings that are not the fault of the pass ------------===//

#include "oracle/Oracle.h"
#include "oracle/checks/Subscripts.h"
#include "oracle/pipeline/PipelineText.h"

using namespace llvm;

namespace rmstruct {

/// Checking each subscript makes a program this much slower at most.
static constexpr double WatchedSlowdown = 50;

Expected<std::optional<Behaviour>> Oracle::runAfter(StringRef Pipeline, StringRef IR,
                                                    const Executor &Runner,
                                                    const RunSetup &Setup) const {
  Expected<PassResult> Changed = Stock.run(IR, Pipeline, Setup.Limit);
  if (!Changed)
    return Changed.takeError();
  if (Changed->Outcome != Verdict::Match)
    return std::nullopt;
  return Runner.run(Changed->Bitcode, Setup);
}

Expected<bool> Oracle::othersFailAlone(const Trial &T, const Executor &Runner,
                                       const Judgement &Found) const {
  // A pass of a plugin, or of the oracle, is itself under test.
  const std::string Others = withoutPass(T.Passes);
  if (isThePass(T.Passes) || Others == T.Passes || !PassRunner::isStock(Others))
    return false;
  Expected<std::optional<std::string>> Original = originalOf(T);
  if (!Original)
    return Original.takeError();
  if (!*Original)
    return true;
  if (Found.Outcome != Verdict::Mismatch) {
    Expected<PassResult> Alone = Stock.verifying().run(**Original, Others, T.Setup.Limit);
    if (!Alone)
      return Alone.takeError();
    return Alone->Outcome == Found.Outcome;
  }
  Expected<std::optional<Behaviour>> Seen =
      runAfter(Others, **Original, Runner, withSlack(T.Setup, *Found.Original));
  if (!Seen)
    return Seen.takeError();
  return !*Seen || firstDifference(*Found.Original, **Seen).has_value();
}

Expected<std::string> Oracle::findSubscript(const Trial &T, double Seconds) const {
  std::optional<std::string> Program;
  if (Error Failure =
          T.Unoptimised ? T.Unoptimised().moveInto(Program) : originalOf(T).moveInto(Program))
    return Failure;
  if (!Program)
    return "";
  RunSetup Setup = T.Setup;
  Setup.Limit.CpuSeconds = Seconds;
  Expected<Behaviour> Seen = Jit.with(watchSubscripts).run(*Program, Setup);
  if (!Seen)
    return Seen.takeError();
  return Seen->Observations.empty() ? "" : Seen->Observations.front().Text;
}

/// A subscript that leaves its array may be harmless, and a fault of the pass lie elsewhere. So the
/// pipeline must pass without the assumption. For a module that was made elsewhere, the built-in
/// pass is the witness.
Expected<bool> Oracle::needsTheAssumption(Trial T, bool IsGiven, const Executor &Runner) const {
  T.Checks = T.Checks.without({Check::Subscripts, Check::Report, Check::SecondRun, Check::Pragmas});
  T.Passes = withParameters(T.Passes, {}, {"assume", "strict"});
  const std::string Without = withParameters(T.Passes, {"assume=none"});
  if (IsGiven) {
    if (!isThePass(T.Passes))
      return false;
    Expected<Judgement> BuiltIn = Oracle(Stock, Jit).examine(T, Runner);
    if (!BuiltIn)
      return BuiltIn.takeError();
    return BuiltIn->Excused == Excuse::BrokenAssumption;
  }
  T.Passes = Without;
  Expected<Judgement> Again = examine(T, Runner);
  if (!Again)
    return Again.takeError();
  // Either of the last two leaves the output itself behaving as the original does.
  return Again->Outcome == Verdict::Match ||
         (Again->Flattened && !firstDifference(*Again->Original, *Again->Flattened) &&
          (Again->Outcome == Verdict::StructsLeft || Again->Excused == Excuse::FaultOfLLVM));
}

Error Oracle::explain(const Trial &T, const PassResult &Flattened, const Executor &Runner,
                      Judgement &Result) const {
  const bool HasFailed = Flattened.Outcome != Verdict::Match && isFinding(Result.Outcome);
  if (HasFailed || Result.Failed == Check::Behaviour) {
    Expected<bool> IsLLVMs = othersFailAlone(T, Runner, Result);
    if (!IsLLVMs)
      return IsLLVMs.takeError();
    if (*IsLLVMs)
      Result.excuse(Flattened, Excuse::FaultOfLLVM,
                    HasFailed ? "the fault is LLVM's own: the other passes fail on the original "
                                "too; " +
                                    Result.Detail
                              : "the fault is LLVM's own, or the program has undefined behaviour: "
                                "the other passes break the original too",
                    causeInLLVM("the other passes", Result));
  }

  if (Result.Failed == Check::Behaviour && !Runner.isForSpeed() &&
      Result.Flattened->End != Ending::TimedOut) {
    Expected<Behaviour> Plain = Jit.run(Flattened.Bitcode, T.Setup);
    if (!Plain)
      return Plain.takeError();
    if (!firstDifference(*Result.Original, *Plain))
      Result.Notes.emplace_back(
          "the output is right without the optimisations of the code generator, "
          "which may be to blame; `rm-struct-campaign reduce` tells");
  }

  const std::optional<Options> Mode = modeOf(T.Passes);
  if (T.AnyPass || !Mode || !Mode->AssumeSubscripts || !Result.Original)
    return Error::success();
  const bool IsMismatch = Result.Outcome == Verdict::Mismatch;
  const bool IsMatch = Result.Outcome == Verdict::Match;
  // Such a subscript may also be the undefined behaviour on which LLVM's passes have stumbled.
  if (IsMatch ? !T.Checks.has(Check::Subscripts)
              : !IsMismatch && Result.Excused != Excuse::FaultOfLLVM)
    return Error::success();
  // What only adds a note gets little time.
  const double Seconds = 1 + ((IsMismatch ? WatchedSlowdown : 1) * Result.Original->CpuSeconds);
  if (Error Failure = findSubscript(T, Seconds).moveInto(Result.Subscript);
      Failure || Result.Subscript.empty())
    return Failure;

  const std::string Broken = "the program breaks the pass's assumption";
  const std::string Where = "a subscript leaves its array in " + Result.Subscript;
  if (!IsMismatch) {
    Result.Notes.push_back(Broken + (IsMatch ? ", though to no effect here: " : ": ") + Where);
    return Error::success();
  }
  Expected<bool> IsCause = needsTheAssumption(T, Flattened.IsGiven, Runner);
  if (!IsCause)
    return IsCause.takeError();
  if (*IsCause)
    Result.excuse(Flattened, Excuse::BrokenAssumption,
                  Broken + ": " + Where + "; --assume=none does without it",
                  "a subscript leaves its array");
  else
    Result.Notes.push_back(Where + ", but the assumption does not account for the mismatch");
  return Error::success();
}

} // namespace rmstruct
