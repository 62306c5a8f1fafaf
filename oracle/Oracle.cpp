//===- Oracle.cpp - The half of a trial that runs programs ----------------===//

#include "oracle/Oracle.h"

#include "oracle/Modules.h"
#include "oracle/checks/Claims.h"
#include "oracle/checks/StructMemory.h"
#include "oracle/kernel/Alone.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rmstruct {

/// Hides every symbol, as the pass may in a whole program. LLVM then optimises across more calls.
static constexpr StringLiteral Internalise = "internalize<preserve-gv=main>";
static constexpr size_t MaxRemembered = 64;

static bool behavesAs(const Behaviour &Expected, const Behaviour &Actual) {
  return !firstDifference(Expected, Actual);
}

std::string causeInLLVM(StringRef Pipeline, const Judgement &Found) {
  return (nameOf(Found.Outcome) + " in " + (Found.Signature.empty() ? Pipeline : Found.Signature))
      .str();
}

/// The runs of one trial.
class TrialRuns {
public:
  TrialRuns(const Oracle &Tools, const Trial &T, const PassResult &Flattened,
            const Executor &Runner)
      : Tools(Tools), T(T), Flattened(Flattened), Runner(Runner),
        Result(judgeWithoutRunning(Flattened)) {}

  Expected<Judgement> run(const Behaviour *Known) {
    if (Error Failure = Flattened.Outcome == Verdict::Match ? runAll(Known) : Error::success())
      return Failure;
    if (Flattened.Outcome != Verdict::Match && isFinding(Flattened.Outcome))
      if (Error Failure = makeOriginal())
        return Failure;
    return std::move(Result);
  }

private:
  Error runAll(const Behaviour *Known);
  Expected<bool> passesQuickly(const Behaviour &Reference);
  Error compareBehaviour(const Behaviour *Known);
  Expected<bool> originalKeeps(Check Claim);
  Error checkOptimised();
  Error checkCodegen();
  Error checkHeap();

  /// Leaves `Original` unset, with an excuse, if LLVM fails on the way to it.
  Error makeOriginal();
  Expected<Behaviour> runWatched(StringRef IR, CheckSet Claims, ArrayRef<PortName> Inputs) const;
  RunSetup slackSetup() const { return withSlack(T.Setup, *Result.Original); }
  bool hasMismatch() const { return Result.Outcome == Verdict::Mismatch; }
  void mismatch(Check Failed, const Twine &Detail, StringRef Signature = "");

  const Oracle &Tools;
  const Trial &T;
  const PassResult &Flattened;
  const Executor &Runner;
  Judgement Result;
  std::optional<std::string> Original;
};

void TrialRuns::mismatch(Check Failed, const Twine &Detail, StringRef Signature) {
  Result.Outcome = Verdict::Mismatch;
  Result.Failed = Failed;
  Result.Excused = Excuse::None;
  Result.Detail = Detail.str();
  Result.Signature = Signature;
}

Error TrialRuns::makeOriginal() {
  if (Original)
    return Error::success();
  if (Error Failure = Tools.originalOf(T).moveInto(Original))
    return Failure;
  if (!Original)
    Result.excuse(Flattened, Excuse::FaultOfLLVM,
                  "the fault is LLVM's own: " + T.Before + " fails on the input");
  return Error::success();
}

Expected<Behaviour> TrialRuns::runWatched(StringRef IR, CheckSet Claims,
                                          ArrayRef<PortName> Inputs) const {
  const JitExecutor Watching = Tools.Jit.withStateless([&](Module &M) {
    if (Claims.has(Check::Ports))
      watchInputPorts(M, Inputs);
    if (Claims.has(Check::Alignment))
      watchAlignment(M);
  });
  return Watching.run(IR, slackSetup());
}

/// Stands for all that decides the runs of \p IR, if no file does.
static uint64_t keyOf(StringRef IR, const Trial &T, ArrayRef<PortName> Inputs, StringRef Role) {
  std::string Text = toLine(json::Array{Role, xxh3_64bits(IR), xxh3_64bits(T.Setup.Stdin),
                                        T.Checks.str(), T.After, Inputs.vec()});
  for (const std::vector<std::string> &Words : {T.Setup.Arguments, T.Setup.Ignore})
    Text += join(Words, StringRef("\0", 1)) + "\n";
  return xxh3_64bits(Text);
}

void Oracle::remember(uint64_t Key, const Trial &T, const Behaviour &Seen) const {
  if (Remembered.size() >= MaxRemembered)
    Remembered.clear();
  if (T.Setup.Copies.empty() && Seen.finished())
    Remembered.insert_or_assign(Key, Seen);
}

/// Runs the output twice, changed as it is compiled. Says nothing of what went wrong. Only
/// the second run has the optimising code generator, since the checks in the first would hide its
/// faults, and make it slow.
Expected<bool> TrialRuns::passesQuickly(const Behaviour &Reference) {
  Result.Original = Reference;
  const uint64_t Key = keyOf(Flattened.Bitcode, T, Flattened.Inputs, "output");
  const auto Earlier = Tools.Remembered.find(Key);
  if (Flattened.IsUnchanged ||
      (Earlier != Tools.Remembered.end() && behavesAs(Reference, Earlier->second))) {
    Result.Flattened = Reference;
    return true;
  }
  if (Error Failure =
          runWatched(Flattened.Bitcode, T.Checks, Flattened.Inputs).moveInto(Result.Flattened))
    return Failure;
  if (!Result.Flattened->Observations.empty() || !behavesAs(Reference, *Result.Flattened))
    return false;
  // Whoever tests LLVM itself needs its code generator to see just what the passes have made.
  if (T.AnyPass || !T.Checks.has(Check::Optimised)) {
    if (Error Failure = Runner.run(Flattened.Bitcode, slackSetup()).moveInto(Result.Flattened))
      return Failure;
    if (!behavesAs(Reference, *Result.Flattened))
      return false;
  }
  if (T.Checks.has(Check::Optimised)) {
    const JitExecutor Optimising = Tools.Jit.optimising().withStateless([&](Module &M) {
      if (errorToBool(Tools.Stock.runHere(M, T.After)))
        std::abort();
    });
    Expected<Behaviour> Optimised = Optimising.run(Flattened.Bitcode, slackSetup());
    if (!Optimised)
      return Optimised.takeError();
    if (!behavesAs(Reference, *Optimised))
      return false;
  }
  Tools.remember(Key, T, Reference);
  return true;
}

/// A pointer into a packed struct, say, may be aligned only by luck in the original too.
Expected<bool> TrialRuns::originalKeeps(Check Claim) {
  auto Passes = [&](const Behaviour &Run) {
    return Run.Observations.empty() && behavesAs(*Result.Original, Run);
  };
  Expected<Behaviour> Seen = runWatched(*Original, {Claim}, {});
  if (Seen && Passes(*Seen) && Claim == Check::Alignment)
    Seen = Tools.Jit.with([](Module &M) { watchAlignment(M, overalignVariables); })
               .run(*Original, slackSetup());
  if (!Seen)
    return Seen.takeError();
  if (Passes(*Seen))
    return true;
  Result.Notes.push_back(("the original does not pass the check of " + nameOf(Claim) + " itself" +
                          (Seen->Observations.empty() ? "" : ": " + Seen->Observations[0].Text))
                             .str());
  return false;
}

Error TrialRuns::checkOptimised() {
  Expected<PassResult> Optimised = Tools.Stock.run(Flattened.Bitcode, T.After, T.Setup.Limit);
  if (!Optimised)
    return Optimised.takeError();
  // LLVM's passes are free to make structs.
  Optimised->StructsLeft.clear();
  Expected<Judgement> After = judge(*Original, *Optimised, Runner, T.Setup, &*Result.Original);
  if (!After)
    return After.takeError();
  if (After->Outcome == Verdict::Match)
    return Error::success();
  if (After->Outcome == Verdict::Inconclusive) {
    Result.excuse(Flattened, After->Excused, After->Detail, After->Cause);
    return Error::success();
  }

  for (const std::string &Control : {T.After, (Internalise + "," + T.After).str()}) {
    Expected<std::optional<Behaviour>> Seen =
        Tools.runAfter(Control, *Original, Runner, slackSetup());
    if (!Seen)
      return Seen.takeError();
    const bool IsBroken = !*Seen || !behavesAs(*Result.Original, **Seen);
    const bool IsAlike = After->Flattened ? *Seen && behavesAs(*After->Flattened, **Seen) : !*Seen;
    // Hiding symbols is not right for every program, so that control must go wrong in the same way.
    if (Control == T.After ? IsBroken : IsAlike) {
      Result.excuse(Flattened, Excuse::FaultOfLLVM,
                    "the fault is LLVM's own, or the program has undefined behaviour: " + Control +
                        " breaks the original too\n" + After->describe(),
                    causeInLLVM(Control, *After));
      return Error::success();
    }
  }
  mismatch(Check::Optimised, "after " + T.After + ", " + After->Detail, After->Signature);
  Result.Outcome = After->Outcome;
  Result.Flattened = std::move(After->Flattened);
  Result.FirstDifference = std::move(After->FirstDifference);
  return Error::success();
}

Error TrialRuns::compareBehaviour(const Behaviour *Known) {
  if (Error Failure = judge(*Original, Flattened, Runner, T.Setup, Known).moveInto(Result))
    return Failure;
  if (hasMismatch() || !Result.Flattened || !behavesAs(*Result.Original, *Result.Flattened))
    return Error::success();

  std::optional<Behaviour> Watched = Result.Flattened;
  if (T.Checks.has(Check::Alignment) || T.Checks.has(Check::Ports))
    if (Error Failure = runWatched(Flattened.Bitcode, T.Checks, Flattened.Inputs).moveInto(Watched))
      return Failure;
  for (const Observation &Broken : Watched->Observations) {
    Expected<bool> IsNew = originalKeeps(Broken.By);
    if (!IsNew)
      return IsNew.takeError();
    if (!*IsNew)
      continue;
    mismatch(Broken.By, Broken.Text,
             Broken.By == Check::Ports ? "an input port is written"
                                       : "an access claims too much alignment");
    return Error::success();
  }
  if (T.Checks.has(Check::Optimised))
    if (Error Failure = checkOptimised(); Failure || hasMismatch())
      return Failure;

  // The output may be right only by the luck of where its variables lie.
  std::optional<Difference> Moved = firstDifference(*Result.Original, *Watched);
  if (!Moved || !T.Checks.has(Check::Alignment) || !Watched->Observations.empty() ||
      Watched->End == Ending::TimedOut || Result.Outcome == Verdict::Inconclusive)
    return Error::success();
  Expected<bool> IsNew = originalKeeps(Check::Alignment);
  if (!IsNew || !*IsNew)
    return IsNew.takeError();
  mismatch(Check::Alignment,
           "with its variables moved, the first difference is in " + Moved->place());
  Result.Flattened = std::move(Watched);
  Result.FirstDifference = std::move(Moved);
  return Error::success();
}

Error TrialRuns::checkCodegen() {
  std::array<Behaviour, 2> Plain;
  for (Behaviour &Run : Plain)
    if (Error Failure = Tools.Jit.run(Flattened.Bitcode, T.Setup).moveInto(Run))
      return Failure;
  if (!Plain[0].finished() || !behavesAs(Plain[0], Plain[1]))
    return Error::success();
  Expected<Behaviour> Optimised = Runner.run(Flattened.Bitcode, withSlack(T.Setup, Plain[0]));
  if (!Optimised || behavesAs(Plain[0], *Optimised))
    return Optimised.takeError();
  Result.FirstDifference = firstDifference(Plain[0], *Optimised);
  Result.Original = std::move(Plain[0]);
  Result.Flattened = std::move(*Optimised);
  mismatch(Check::Codegen,
           "with the optimisations of the code generator, the first difference is in " +
               Result.FirstDifference->place());
  return Error::success();
}

Error TrialRuns::checkHeap() {
  if (Error Failure = makeOriginal(); Failure || !Original)
    return Failure;
  Expected<Behaviour> Seen =
      Tools.Jit.with([&](Module &M) { watchHeap(M, Flattened.Heap.Functions); })
          .run(*Original, slackSetup());
  if (!Seen)
    return Seen.takeError();
  if (Seen->Observations.size() > Flattened.Heap.Entries)
    Result.adopt(StructMemory::omission(
        "heap", "a block that is allocated in " +
                    join(map_range(Seen->Observations, std::mem_fn(&Observation::Text)), " or ")));
  return Error::success();
}

Error TrialRuns::runAll(const Behaviour *Known) {
  if (!T.runs())
    return Error::success();
  if (T.Checks.has(Check::Codegen))
    if (Error Failure = checkCodegen(); Failure || hasMismatch())
      return Failure;
  std::optional<Behaviour> Own;
  bool HasPassed = false;
  if (Runner.isForSpeed()) {
    if (!Known) {
      if (Error Failure = makeOriginal(); Failure || !Original)
        return Failure;
      const uint64_t Key = keyOf(*Original, T, {}, "original");
      if (const auto Earlier = Tools.Remembered.find(Key); Earlier != Tools.Remembered.end())
        Own = Earlier->second;
      else if (Error Failure = Tools.Jit.run(*Original, T.Setup).moveInto(Own))
        return Failure;
      Tools.remember(Key, T, *Own);
      Known = &*Own;
    }
    if (Known->finished())
      if (Error Failure = passesQuickly(*Known).moveInto(HasPassed))
        return Failure;
  }

  if (HasPassed) {
    Result.noteSameBehaviour();
  } else {
    if (Error Failure = makeOriginal(); Failure || !Original)
      return Failure;
    // What the caller expects of the original is only a guess once something differs.
    if (Error Failure = compareBehaviour(Known && !Known->finished() ? Known : nullptr))
      return Failure;
    // The code generator may get both modules wrong, and in the same way.
    const bool IsSuspect = T.AnyPass && Runner.isForSpeed() && Known && Known->finished() &&
                           !isFinding(Result.Outcome) && Result.Original &&
                           !behavesAs(*Known, *Result.Original);
    if (Error Failure = IsSuspect ? checkCodegen() : Error::success())
      return Failure;
  }
  const bool DoubtsHeap = Result.Outcome == Verdict::Match && !Flattened.Heap.Functions.empty();
  return DoubtsHeap ? checkHeap() : Error::success();
}

static bool lacksTestForRoom(const Behaviour &Muted) {
  const auto Printed = Muted.Files.find(MutedOutputFile.str());
  return Printed != Muted.Files.end() && StringRef(Printed->second).contains("[stream-full]");
}

/// A kernel alone neither prints nor asserts. So this compares it with the \p Full output, and
/// leaves out what either prints while it runs.
static Expected<Judgement> compareMuted(const Oracle &Tools, Trial T, std::string Full,
                                        PassResult Alone, const Executor &Runner) {
  for (std::string *Bitcode : {&Full, &Alone.Bitcode}) {
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> Program = parseModule(*Bitcode, Context);
    if (!Program)
      return Program.takeError();
    muteKernel(**Program);
    *Bitcode = toBitcode(**Program);
  }
  T.Subject = std::move(Full);
  T.Bench = T.Before = "";
  T.LinksAfterwards = false;
  Expected<Judgement> Result = TrialRuns(Tools, T, Alone, Runner).run(nullptr);
  if (Result && Result->Outcome == Verdict::Mismatch && Result->Original &&
      Result->Original->Files.contains(MutedOutputFile.str()))
    Result->excuse(Alone, Excuse::NotRun, "the kernel ends the program");
  else if (Result && Result->Outcome == Verdict::Mismatch && Result->Flattened &&
           lacksTestForRoom(*Result->Flattened))
    Result->excuse(Alone, Excuse::NotRun, "a FIFO is full, and its class has no member 'full'");
  else if (Result)
    Result->Notes.emplace_back("what the kernel itself prints is not compared");
  return Result;
}

Expected<Judgement> Oracle::compare(const Trial &T, const PassResult &Flattened,
                                    const Executor &Given, const Behaviour *Known) const {
  // A run that decides a verdict is compiled as lli would.
  const auto *GivenJit = dynamic_cast<const JitExecutor *>(&Given);
  const JitExecutor Optimising = (GivenJit ? *GivenJit : Jit).optimising();
  const Executor &Runner = GivenJit ? Optimising : Given;
  std::string WithChecks;
  // The kernel alone has no checks, so it gets only calls that the full output does not stop.
  if (T.runs() && Flattened.Outcome == Verdict::Match && hasParameter(T.Passes, "kernel-only")) {
    Trial Checked = T;
    Checked.Passes = withParameters(T.Passes, {}, {"kernel-only", "emit"});
    Checked.Checks = {Check::Behaviour};
    Expected<PassResult> Output = flatten(Checked);
    if (!Output)
      return Output.takeError();
    Expected<Judgement> Full = compare(Checked, *Output, Runner, Known);
    if (!Full || Full->Outcome != Verdict::Match)
      return Full;
    WithChecks = Output->Bitcode;
    // Nor does it get a bench that needs the checks to keep bits for which there is no wire.
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> Program = parseModule(Output->Bitcode, Context);
    if (!Program)
      return Program.takeError();
    if (ignoreChecksOfKernel(**Program)) {
      Output->Bitcode = toBitcode(**Program);
      Full = TrialRuns(*this, Checked, *Output, Runner).run(Known);
      if (Full && Full->Outcome == Verdict::Mismatch)
        Full->excuse(Flattened, Excuse::NotRun, "the bench reads bits that a port lacks");
      if (!Full || Full->Outcome != Verdict::Match)
        return Full;
    }
  }
  Expected<Judgement> Result = TrialRuns(*this, T, Flattened, Runner).run(Known);
  if (Result && Result->FirstDifference && !WithChecks.empty())
    Result = compareMuted(*this, T, std::move(WithChecks), Flattened, Runner);
  if (Error Failure = Result ? judgeStop(T, Flattened, *Result) : Error::success())
    return Failure;
  if (Error Failure = Result ? explain(T, Flattened, Runner, *Result) : Result.takeError())
    return Failure;
  Result->AnyPass = T.AnyPass;
  if (Result->Outcome == Verdict::Match && !Result->Original) {
    Result->Excused = Excuse::NotRun;
    if (T.AnyPass)
      Result->Detail = "the module is valid; nothing was run";
  } else if (Result->Outcome == Verdict::Match && Flattened.IsUnchanged) {
    Result->Excused = Excuse::Unchanged;
    Result->Cause = "the pipeline does not change the module";
    Result->Notes.push_back(Result->Cause);
  }
  if (Error Failure = prove(T, Flattened, Runner, *Result))
    return Failure;
  return Result;
}

Expected<Judgement> Oracle::examine(const Trial &T, const Executor &Runner,
                                    const Behaviour *Known) const {
  Expected<PassResult> Flattened = flatten(T);
  if (!Flattened)
    return Flattened.takeError();
  return compare(T, *Flattened, Runner, Known);
}

} // namespace rmstruct
