//===- ProofCheck.cpp - The oracle's check 'proof' ------------------------===//

#include "driver/Input.h"
#include "oracle/Modules.h"
#include "oracle/Oracle.h"
#include "oracle/prove/Proofs.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace rmstruct {
namespace {

using prove::Conclusion;

class ProofCheck {
public:
  ProofCheck(const Oracle &Judge, const Trial &T, const PassResult &Flattened,
             const Executor &Runner, Judgement &Result);
  Error run();

private:
  Expected<bool> flatten(std::string Subject);
  Expected<Judgement> replay(const prove::Replay &Bench, CheckSet Checks) const;
  Error proveAnyPass();
  Expected<bool> restsOnBlockLength() const;
  Error adopt(const Conclusion &Refutation);
  Error runSamples();
  void leaveOpen(const Twine &Why, StringRef Cause);

  const Oracle &Judge;
  const Trial &T;
  const PassResult &Flattened;
  const Executor &Runner;
  Judgement &Result;
  prove::Task Task;
  prove::ModulePair Both;
  /// The user's, which may define what the kernel calls.
  std::string Bench;
  std::vector<Conclusion> Conclusions;
};

} // namespace

ProofCheck::ProofCheck(const Oracle &Judge, const Trial &T, const PassResult &Flattened,
                       const Executor &Runner, Judgement &Result)
    : Judge(Judge), T(T), Flattened(Flattened), Runner(Runner), Result(Result) {
  const Limits &Limit = T.Setup.Limit;
  const double Seconds = Limit.CpuSeconds > 0 ? Limit.CpuSeconds : Limit.WallSeconds;
  Task = {modeOf(T.Passes).value_or(Options()),
          Runner.isForSpeed() ? std::min(Seconds, QuickProofSeconds) : Seconds, T.Unroll};
}

/// Gives false if the pipeline fails.
Expected<bool> ProofCheck::flatten(std::string Subject) {
  Trial Alone = {std::move(Subject)};
  Alone.Passes = T.Passes;
  Alone.AnyPass = T.AnyPass;
  Alone.Checks = {Check::Behaviour};
  Alone.Setup = T.Setup;
  Expected<PassResult> Made = Judge.flatten(Alone);
  if (!Made)
    return Made.takeError();
  Both = {std::move(Alone.Subject), std::move(Made->Bitcode)};
  return Made->Outcome == Verdict::Match;
}

static Expected<std::string> linkBenches(StringRef IR, StringRef Users, const prove::Replay &Own) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(IR, Context));
  std::unique_ptr<Module> Bench = cantFail(parseModule(Own.Bench, Context));
  if (Function *Top = M->getFunction(Own.Function))
    Top->setLinkage(GlobalValue::ExternalLinkage);
  if (Error Failure =
          Users.empty() ? Error::success() : linkInto(*M, cantFail(parseModule(Users, Context))))
    return Failure;
  if (Function *Main = M->getFunction("main"); Main && definesMain(*Bench))
    Main->setLinkage(GlobalValue::InternalLinkage);
  if (Error Failure = linkInto(*M, std::move(Bench)))
    return Failure;
  if (const std::string Why = whyNotRunnable(*M); !Why.empty())
    return createStringError(Why);
  return toBitcode(*M);
}

Expected<Judgement> ProofCheck::replay(const prove::Replay &Own, CheckSet Checks) const {
  Trial Run = {""};
  PassResult Output;
  Judgement NotRun;
  NotRun.Outcome = Verdict::Inconclusive;
  if (Error Failure = joinErrors(linkBenches(Both.Original, Bench, Own).moveInto(Run.Subject),
                                 linkBenches(Both.Output, Bench, Own).moveInto(Output.Bitcode))) {
    NotRun.Detail = StringRef(toString(std::move(Failure))).split('\n').first;
    return NotRun;
  }
  Output.IsGiven = Flattened.IsGiven;
  Run.Passes = withParameters(T.Passes, {}, {"kernel-only", "emit"});
  Run.After = T.After;
  Run.AnyPass = T.AnyPass;
  Run.Checks = Checks;
  Run.Setup = T.Setup;
  // Random inputs may make a loop of any length.
  Run.Setup.Limit.CpuSeconds = Own.Unchecked.empty() ? Task.Seconds : 1;
  return Judge.compare(Run, Output, Runner);
}

void ProofCheck::leaveOpen(const Twine &Why, StringRef Cause) {
  Result.Proof.Open = Why.str();
  Result.Proof.Functions = {{Cause.str(), 1}};
}

/// A run shows a subscript that leaves its array, but not a block of run-time length that does.
Expected<bool> ProofCheck::restsOnBlockLength() const {
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(Both.Original, Context));
  auto HasLength = [](const Instruction &I) {
    const auto *Block = dyn_cast<MemIntrinsic>(&I);
    return Block && !isa<Constant>(Block->getLength());
  };
  if (Task.Mode.Top.empty() || !Task.Mode.AssumeSubscripts || Flattened.IsGiven ||
      none_of(*M, [&](const Function &F) { return any_of(instructions(F), HasLength); }))
    return false;
  Trial Without = T;
  Without.Passes = withParameters(T.Passes, {"assume=none"}, {"assume", "strict"});
  Judgement Again;
  if (Error Failure = ProofCheck(Judge, Without, Flattened, Runner, Again).run())
    return Failure;
  return !isFinding(Again.Outcome);
}

Error ProofCheck::adopt(const Conclusion &Refutation) {
  constexpr size_t MaxInputs = 16;
  std::string Note =
      "it needs a state that the first calls were not seen to reach, so it has no bench";
  if (Refutation.Witness) {
    Result.Proof.Bench = Refutation.Witness->Bench;
    Note.clear();
  }
  if (Refutation.Witness && !(T.AnyPass && Runner.isForSpeed())) {
    Expected<Judgement> Seen = replay(*Refutation.Witness, {Check::Behaviour, Check::Subscripts});
    if (!Seen)
      return Seen.takeError();
    const bool Shows = Seen->Outcome == Verdict::Mismatch || Seen->Excused == Excuse::Stopped;
    if (!Shows && !Seen->Subscript.empty()) {
      Result.Proof.Bench.clear();
      leaveOpen("the two differ for a call that breaks the pass's assumption: a subscript leaves "
                "its array in " +
                    Seen->Subscript + "; --assume=none does without it",
                "a subscript leaves its array");
      return Error::success();
    }
    Expected<bool> IsAssumed = restsOnBlockLength();
    if (!IsAssumed)
      return IsAssumed.takeError();
    if (*IsAssumed) {
      leaveOpen("the two differ for a call whose memcpy or memset may leave its array, against the "
                "pass's assumption; --assume=none does without it",
                "a block leaves its array");
      return Error::success();
    }
    Result.FirstDifference = Seen->FirstDifference;
    Note = Shows ? "the bench shows the difference under lli"
           : Seen->Outcome == Verdict::Match
               ? "lli cannot show this: poison, undefined behaviour and volatile accesses may "
                 "leave no trace in a run"
               : "lli cannot show this: " + Seen->Detail;
  }
  Result.adopt({Verdict::Mismatch, Check::Proof, "", Refutation.Detail});
  Result.Excused = Excuse::None;
  for (const std::string &Line : ArrayRef(Refutation.Inputs).take_front(MaxInputs))
    Result.Detail += "\n  " + Line;
  if (Refutation.Inputs.size() > MaxInputs)
    Result.Detail += "\n  and " + utostr(Refutation.Inputs.size() - MaxInputs) + " more inputs";
  Result.Proof.Inputs = Refutation.Inputs;
  if (!Note.empty())
    Result.Notes.push_back(Note);
  return Error::success();
}

/// Each run also tests the prover, which says beforehand what the original prints.
Error ProofCheck::runSamples() {
  Expected<std::vector<prove::Replay>> Benches = prove::sampleModules(Both, Task, T.Setup.Limit);
  if (!Benches)
    return Benches.takeError();
  unsigned Matched = 0;
  std::string WhyNot = "none was found that the original allows";
  for (const prove::Replay &Each : *Benches) {
    // The optimiser would rely on what the original may not keep to.
    const bool Optimises = Each.Unchecked.empty() && !T.After.empty();
    Expected<Judgement> Seen = replay(Each, Optimises ? CheckSet{Check::Behaviour, Check::Optimised}
                                                      : CheckSet{Check::Behaviour});
    if (!Seen)
      return Seen.takeError();
    const bool IsPredicted =
        Each.Prediction && Seen->Original && Seen->Original->finished() && T.Setup.Ignore.empty();
    Result.Proof.Predicted += IsPredicted ? Each.Samples : 0;
    if (IsPredicted && !StringRef(Seen->Original->Stdout).contains(*Each.Prediction)) {
      Result.Proof.Bench = Each.Bench;
      leaveOpen(
          "the prover and lli disagree on what the original does, which is a fault of this tool",
          "the prover disagrees with lli");
      return Error::success();
    }
    if (Seen->Outcome == Verdict::Mismatch) {
      Seen->Detail = "on random inputs, " + Seen->Detail;
      if (!Each.Unchecked.empty())
        Seen->Notes.push_back("the original is not checked for undefined behaviour after " +
                              Each.Unchecked);
      Seen->Notes.push_back(
          Result.Proof.Open.empty()
              ? "the proof holds, so the cause is a fact that it does not check, or LLVM"
              : "there is no proof: " + Result.Proof.Open);
      Seen->Statistics = Result.Statistics;
      Seen->Proof.Bench = Each.Bench;
      Result = std::move(*Seen);
      return Error::success();
    }
    Matched += Seen->Outcome == Verdict::Match ? Each.Samples : 0;
    WhyNot = Seen->Detail;
    if (Seen->Original && Seen->Original->End == Ending::TimedOut)
      break;
  }
  Result.Notes.push_back(Matched ? "it behaves the same on " + utostr(Matched) +
                                       " random and boundary inputs"
                                 : "it was not run on random inputs: " + WhyNot);
  return Error::success();
}

/// Removes what lets a pass know more of a function's callers than the prover does.
static std::string openToAllCallers(StringRef IR, bool &HadAliasFacts) {
  LLVMContext Context;
  const std::unique_ptr<Module> M = cantFail(parseModule(IR, Context));
  for (GlobalObject &Symbol : M->global_objects())
    if (auto *Variable = dyn_cast<GlobalVariable>(&Symbol); Symbol.hasName() &&
                                                            Symbol.isDiscardableIfUnused() &&
                                                            !(Variable && Variable->isConstant())) {
      Symbol.setLinkage(GlobalValue::ExternalLinkage);
      Symbol.setComdat(nullptr);
    }
  for (Function &F : *M)
    for (Instruction &I : instructions(F)) {
      HadAliasFacts |= static_cast<bool>(I.getAAMetadata());
      I.setAAMetadata(AAMDNodes());
    }
  return toBitcode(*M);
}

/// A proof counts for the module as it is. A counterexample counts if the pass can have known
/// nothing that rules it out, so it may have to be found again in a copy that tells it nothing.
Error ProofCheck::proveAnyPass() {
  bool HadAliasFacts = false;
  const std::string Open = openToAllCallers(Both.Original, HadAliasFacts);
  if (!Runner.isForSpeed() || Flattened.IsGiven) {
    if (Error Failure = prove::proveModules(Both, Task, T.Setup.Limit).moveInto(Conclusions))
      return Failure;
    for (Conclusion &Each : Conclusions)
      if (Each.Outcome == Conclusion::Refuted && HadAliasFacts)
        Each = {Conclusion::Open,
                Each.Detail + ", unless metadata on aliasing rules that out, which is not modelled",
                "metadata on aliasing"};
    if (Flattened.IsGiven ||
        none_of(Conclusions, [](auto &Each) { return Each.Outcome == Conclusion::Open; }))
      return Error::success();
  }
  Expected<bool> IsFlat = flatten(Open);
  if (!IsFlat || !*IsFlat)
    return IsFlat.takeError();
  Expected<std::vector<Conclusion>> InCopy = prove::proveModules(Both, Task, T.Setup.Limit);
  if (!InCopy)
    return InCopy.takeError();
  const bool IsRefuted = !InCopy->empty() && InCopy->back().Outcome == Conclusion::Refuted;
  if (IsRefuted)
    Result.Notes.emplace_back("this is with all symbols made visible, and no metadata on aliasing");
  if (IsRefuted || Runner.isForSpeed())
    Conclusions = std::move(*InCopy);
  return Error::success();
}

Error ProofCheck::run() {
  const bool IsKernel = !Task.Mode.Top.empty();
  // The proof covers inputs that are poison, and C has none.
  if (!Task.Mode.Emit.empty()) {
    leaveOpen("emitted source is only run; for a proof of the IR, leave out --emit",
              "emitted source");
    return Error::success();
  }
  std::optional<Trial> Prepared;
  if (Error Failure = Judge.prepare(T).moveInto(Prepared); Failure || !Prepared)
    return Failure;
  Bench = Prepared->Bench;
  Both = {Prepared->Subject, Flattened.Bitcode};
  if (!Flattened.IsGiven && (IsKernel || !Runner.isForSpeed()))
    if (Expected<bool> IsFlat = flatten(Prepared->Subject); !IsFlat || !*IsFlat)
      return IsFlat.takeError();
  if (Error Failure = IsKernel
                          ? prove::proveModules(Both, Task, T.Setup.Limit).moveInto(Conclusions)
                          : proveAnyPass())
    return Failure;

  ProofReport &Report = Result.Proof;
  for (const Conclusion &Each : Conclusions) {
    ++Report.Functions[Each.Outcome == Conclusion::Proved ? ProvedLabel.str()
                       : Each.Outcome == Conclusion::Refuted
                           ? RefutedLabel.str()
                           : Regex(" ?'[^']*'").sub("", Each.Cause)];
    if (Each.Outcome == Conclusion::Open && Report.Open.empty())
      Report.Open = Each.Detail;
  }
  if (!Conclusions.empty() && Conclusions.back().Outcome == Conclusion::Refuted)
    if (Error Failure = adopt(Conclusions.back()); Failure || isFinding(Result.Outcome))
      return Failure;
  const auto Count =
      count_if(Conclusions, [](auto &Each) { return Each.Outcome == Conclusion::Proved; });
  if (Conclusions.empty())
    Report.Open = IsKernel ? "there is no function '" + Task.Mode.Top + "'"
                           : "the pipeline changes no function";
  else if (IsKernel)
    Report.Proved =
        "'" + Task.Mode.Top + "' and its flattened form agree " + Conclusions.front().Detail;
  else
    Report.Proved = formatv("the output refines {0} of {1} changed functions for all inputs, with "
                            "pointers to separate objects",
                            Count, Conclusions.size());
  if (!IsKernel && !Report.Open.empty() && !Conclusions.empty())
    Result.Notes.push_back(Report.Proved);
  const bool HasRun = Result.Flattened && Result.Outcome == Verdict::Match;
  if (IsKernel && !Runner.isForSpeed() && (!Report.Open.empty() || !HasRun))
    if (Error Failure = runSamples())
      return Failure;
  if (!Result.Proof.Open.empty())
    Result.Proof.Proved.clear();
  return Error::success();
}

Error Oracle::prove(const Trial &T, const PassResult &Flattened, const Executor &Runner,
                    Judgement &Result) const {
  if (!T.Checks.has(Check::Proof) || Flattened.Outcome != Verdict::Match ||
      isFinding(Result.Outcome))
    return Error::success();
  return ProofCheck(*this, T, Flattened, Runner, Result).run();
}

} // namespace rmstruct
