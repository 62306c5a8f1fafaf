//===- Worker.cpp - Generate, check and triage one program ----------------===//
//
// Nearly every program passes, so that path is kept short: two runs of clang and one for a bench,
// one run of the original to serve all modules, and no lli. Only a failure gets the slow, careful
// checks.
//
//===----------------------------------------------------------------------===//

#include "fuzz/campaign/Worker.h"

#include "fuzz/campaign/Examples.h"
#include "fuzz/campaign/ModeTrial.h"
#include "fuzz/generate/Modes.h"
#include "fuzz/triage/Culprit.h"
#include "fuzz/triage/Report.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"
#include "oracle/run/Steps.h"
#include "verify/StructCensus.h"

#include <chrono>

using namespace llvm;

namespace rmstruct {

/// Csmith does not promise that its programs end. Those that do take a few milliseconds.
static constexpr double SlowCsmithSeconds = 0.03;

namespace {

class ProgramCheck {
public:
  ProgramCheck(const Checker &Tools, const Campaign &Store, const Agenda &Work,
               const TriagePolicy &Policy, const ProgramId &Id, TestProgram Program);

  Error run(StringRef HeaderFolder);
  /// Keeps an example too, with the modules of \p T if there is one.
  Error setAside(StringRef Why, const Twine &Message, const Trial *T = nullptr);
  Record Result;

private:
  bool isOver() const { return Result.failed() || !Result.SetAside.empty(); }
  Error count(const Trial &T, const Judgement &Found);
  Error countUnprepared(Trial T);
  Error compile(StringRef Source, const CompileOptions &Options, std::string &IR);
  Error runReference();
  Error checkModule(StringRef Mode);
  Error prove(Trial &T, Judgement &Found);
  Error triage(Trial T, Judgement Found);

  const Checker &Tools;
  const Campaign &Store;
  const Agenda &Work;
  const TriagePolicy &Policy;
  const TestProgram Program;
  Dice Roll;
  Evidence Case;
  /// What clang made of the source for the current recipe, of the bench, and of both at -O0.
  std::string FrontEnd;
  std::string Bench;
  std::string Unoptimised;
  /// None for a module that is no program.
  std::optional<Behaviour> Reference;
  std::string WhyNotRun;
};

} // namespace

Evidence evidenceOf(const CampaignPlan &Plan, const ProgramId &Id, const TestProgram &Program) {
  Evidence Case;
  Failure &Info = Case.Info;
  Info.Program = Id;
  Info.Family = Program.Family;
  Info.SourceName = Program.SourceName;
  Info.Tested = Plan.Tested;
  Info.Versions = Plan.Versions;
  Info.Commit = Plan.Commit;
  Case.Source = Program.Source;
  Case.BenchSource = Program.Bench;
  return Case;
}

ProgramCheck::ProgramCheck(const Checker &Tools, const Campaign &Store, const Agenda &Work,
                           const TriagePolicy &Policy, const ProgramId &Id, TestProgram Program)
    : Tools(Tools), Store(Store), Work(Work), Policy(Policy), Program(std::move(Program)),
      Roll(Id, "modes"), Case(evidenceOf(*Store.plan(), Id, this->Program)) {
  Result.Program = Id;
  Result.Family = this->Program.Family;
}

Error ProgramCheck::setAside(StringRef Why, const Twine &Message, const Trial *T) {
  constexpr size_t MaxLine = 300;
  const std::string Text = Message.str();
  Result.SetAside = Why;
  Result.Message = StringRef(Text).split('\n').first.take_front(MaxLine);
  Result.Modules.clear();
  return keepExample(Store.folder(), *Result.unjudged(), Text, Case, T);
}

Error ProgramCheck::count(const Trial &T, const Judgement &Found) {
  std::vector<std::string> Options = optionsIn(T.Passes);
  erase_if(Options, [](StringRef Name) { return is_contained(AllModes, Name); });
  ModuleResult &Counted = Result.Modules.emplace_back(
      ModuleResult{Case.Info.Build.Name, Found.Outcome, Found.Statistics,
                   modeName({T.Passes, {}, 0, T.AnyPass}, T.LinksAfterwards).str(), Options});
  if (isFinding(Found.Outcome) ||
      (Found.Outcome == Verdict::Match && Found.Excused == Excuse::None))
    return Error::success();
  constexpr size_t MaxCause = 160;
  Counted.Outcome = Verdict::Inconclusive;
  Counted.Excuse = nameOf(Found.Excused);
  Counted.Cause =
      (Found.Cause.empty() ? generalise(Found.Detail) : Found.Cause).substr(0, MaxCause);
  if (Found.Excused == Excuse::NotRun)
    Counted.Cause = WhyNotRun;
  const std::string Message = Found.Outcome == Verdict::Match
                                  ? Counted.Cause
                                  : StringRef(Found.describe()).split(": ").second.str();
  return keepExample(Store.folder(), *Counted.unjudged(), Message, Case, &T);
}

/// LLVM has failed on the way to the module. The example is that failure.
Error ProgramCheck::countUnprepared(Trial T) {
  if (!T.LinksAfterwards)
    T.Subject = Tools.wholeProgram({T.Subject, T.Bench}).value_or(T.Subject);
  T.Bench.clear();
  T.LinksAfterwards = false;
  T.Passes = T.Before.empty() ? "verify" : std::exchange(T.Before, "");
  Expected<PassResult> Output = Tools.Stock.verifying().run(T.Subject, T.Passes, T.Setup.Limit);
  if (!Output)
    return Output.takeError();
  Output->StructsLeft.clear();
  Judgement Found = judgeWithoutRunning(*Output);
  if (!isFinding(Found.Outcome))
    Found.adopt({Verdict::PassCrash, std::nullopt, "", "the failure does not repeat"});
  Found.excuse({}, Excuse::FaultOfLLVM, T.Passes + " fails on the input\n" + Found.describe(),
               causeInLLVM("the passes that make the module", Found));
  return count(T, Found);
}

Error ProgramCheck::compile(StringRef Source, const CompileOptions &Options, std::string &IR) {
  std::string Complaint;
  Expected<std::optional<std::string>> Made =
      compileSource(Program.SourceName, Source, Options, &Complaint);
  if (!Made)
    return Made.takeError();
  if (!*Made)
    return setAside("not-compiled", "it does not compile\n" +
                                        StringRef(Complaint).take_front(4000) +
                                        "\nflags: " + shellWords(Options.Flags));
  IR = std::move(**Made);
  return Error::success();
}

Error ProgramCheck::runReference() {
  Unoptimised = Tools.wholeProgram({FrontEnd, Bench}).value_or("");
  LLVMContext Context;
  std::optional<std::unique_ptr<Module>> M = expectedToOptional(parseModule(Unoptimised, Context));
  if (Unoptimised.empty() || !M)
    return setAside("not-compiled", "it does not link with its bench, or is not valid IR");
  Result.HasStructs = hasStructs(**M);
  WhyNotRun = whyNotRunnable(**M);
  if (!WhyNotRun.empty())
    return Error::success();

  RunSetup Setup = {Limits::ofCpu(Case.Info.Tested.Timeout)};
  if (Result.Program.Generator == CsmithGenerator)
    Setup.RunSeconds = SlowCsmithSeconds;
  if (Error Problem = Tools.Jit.run(Unoptimised, Setup).moveInto(Reference))
    return Problem;
  if (Reference->finished())
    return Error::success();
  return setAside(Reference->End == Ending::TimedOut ? "too-slow" : "crashes",
                  "the original " + Reference->describeEnding() + "\n" +
                      StringRef(Reference->Stderr).take_back(1000));
}

Error ProgramCheck::triage(Trial T, Judgement Found) {
  // From here on, failures are expected.
  takeStepsHere(false);
  if (Found.Outcome == Verdict::Mismatch) {
    const std::string OnJit = Found.describe();
    T.Checks = Found.checksNeeded();
    if (Error Problem = Tools.replay(T).moveInto(Found))
      return Problem;
    if (Found.Outcome == Verdict::Inconclusive)
      return setAside("unrepeatable", Found.describe() + "before that, " + OnJit, &T);
    if (Found.Outcome == Verdict::Match)
      return setAside("unconfirmed", "a match under lli, but on the JIT a " + OnJit, &T);
    Expected<std::string> Undefined = findUndefinedBehaviour(Case);
    if (!Undefined)
      return Undefined.takeError();
    if (!Undefined->empty())
      return setAside("undefined", *Undefined + "\nit hides this " + Found.describe(), &T);
  }
  if (!Work.modes().empty())
    T = withFewestParameters(Tools, std::move(T), Found);
  if (Error Problem = recordFailure(Tools, Case, T, Found))
    return Problem;
  const std::vector<Finding> Known = Store.findings();
  const Worth Value = worthOfReducing(Known, Case.Info, [&](const Finding &Found) {
    return !Policy.Accepted.linkOf(Found).empty();
  });
  if (Policy.ReduceAll || Value == Worth::Always || (Value != Worth::No && Policy.HasTime)) {
    if (Error Problem = reduceFailure(Tools, Case, {Policy.Budget.Seconds, 0}))
      return Problem;
    // C-Vise is slow. One small source for each finding is enough, and further causes matter more.
    const bool IsFirst = none_of(Known, [&](const Finding &F) { return F.covers(Case.Info); });
    if (Policy.ReduceAll || (IsFirst && Policy.HasTime))
      if (Error Problem = reduceSource(Case, Policy.Budget.SourceSeconds))
        return Problem;
  }
  return writeEvidence(Store.failureFolder(Result.Program), Case);
}

/// Tries at most one small module of a program. A refutation replaces \p T and \p Found.
Error ProgramCheck::prove(Trial &T, Judgement &Found) {
  constexpr size_t MaxBitcodeBytes = 48 << 10;
  const std::optional<Options> Mode = modeOf(T.Passes);
  const bool Suits = Found.Outcome == Verdict::Match && Found.Excused != Excuse::Unchanged &&
                     (Mode ? !Mode->Top.empty() : T.AnyPass) && T.Subject.size() <= MaxBitcodeBytes;
  // Otherwise it would nearly always be the module at -O0.
  const bool IsItsTurn = Result.Modules.size() >= Result.Program.Seed % 4;
  if (!Policy.MayProve || Result.ProofSeconds > 0 || !Suits || !IsItsTurn)
    return Error::success();
  Trial Alone = T;
  Alone.Checks = {Check::Proof};
  const auto Began = std::chrono::steady_clock::now();
  Expected<Judgement> Tried = Tools.Judge.compare(Alone, PassResult(), Tools.Jit);
  Result.ProofSeconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Began).count();
  if (!Tried)
    return Tried.takeError();
  Found.Proof = Tried->Proof;
  if (isFinding(Tried->Outcome)) {
    Tried->Statistics = Found.Statistics;
    T = std::move(Alone);
    Found = std::move(*Tried);
  }
  return Error::success();
}

/// Without a \p Mode, the pipeline runs as it is written.
Error ProgramCheck::checkModule(StringRef Mode) {
  Trial T = Case.originalTrial();
  T.Subject = FrontEnd;
  T.Bench = Bench;
  T.Before = Case.Info.Build.Preparation;
  T.Checks = Reference ? CheckSet::usual() : CheckSet::usual().without({Check::Behaviour});
  T.Unoptimised = [this]() -> Expected<std::string> { return Unoptimised; };
  ModeTrial InMode = {Tools, Work, Result.Program, Program, Reference};
  InMode.placeBench(T, Mode);
  Expected<std::optional<Trial>> Prepared = Tools.Judge.prepare(T);
  if (!Prepared)
    return Prepared.takeError();
  if (!*Prepared)
    return countUnprepared(std::move(T));
  T = std::move(**Prepared);

  std::optional<Judgement> Found;
  if (Error Problem =
          Mode.empty()
              ? Tools.screen(T, Reference).moveInto(Found)
              : InMode.screen(T, Mode, Random(Roll.between(0, UINT32_MAX))).moveInto(Found);
      Problem || !Found)
    return Problem;
  // At -O0 the module is the reference itself. Later ones may also differ through a fault of LLVM.
  if (Found->Outcome == Verdict::Inconclusive && Found->Excused == Excuse::None &&
      T.Before.empty() && Case.Info.Build.Compile.OptLevel == 0)
    return setAside("unrepeatable", Found->describe(), &T);
  if (Error Problem = prove(T, *Found))
    return Problem;
  if (Error Problem = count(T, *Found))
    return Problem;
  Result.Modules.back().Proofs = Found->Proof.Functions;
  Result.Modules.back().Top = InMode.Top;
  Result.Modules.back().IsTopCalled = InMode.IsTopCalled;
  append_range(Result.LeftOut, InMode.LeftOut);
  return isFinding(Found->Outcome) ? triage(std::move(T), std::move(*Found)) : Error::success();
}

Error ProgramCheck::run(StringRef HeaderFolder) {
  std::vector<StringRef> Modes = drawModes(Program, Work.modes(), Roll);
  // A generator has more programs where that came from. A user's is worth every mode each time.
  const bool InEveryMode = Result.Program.origin() == CorpusOrigin;
  if (InEveryMode)
    Modes = SetVector<StringRef, std::vector<StringRef>>(Modes.begin(), Modes.end()).takeVector();
  if (Work.modes().empty())
    Modes = {""};
  // A file that is left whole beside those of its functions did not compile, or has none.
  if (Result.Program.isOneTop() || (Modes.empty() && Work.modes().front() == EveryTopMode))
    Modes = {TopMode};

  size_t Turn = 0;
  for (Recipe Build : Modes.empty() ? std::vector<Recipe>() : recipesFor(Result.Program)) {
    append_range(Build.Compile.Flags, Program.Flags);
    Build.Compile.Kernel = Program.Kernel;
    const CompileOptions Compile = Result.Program.Generator == CsmithGenerator
                                       ? withPrecompiledHeader(Build.Compile, HeaderFolder)
                                       : Build.Compile;
    if (Turn == 0 || Build.Compile.Flags != Case.Info.Build.Compile.Flags)
      if (Error Problem = compile(Program.Source, Compile, FrontEnd); Problem || isOver())
        return Problem;
    Case.Info.Build = Build;
    if (Turn == 0 && !Program.Bench.empty())
      if (Error Problem = compile(Program.Bench, {0, Compile.Flags}, Bench); Problem || isOver())
        return Problem;
    if (Turn == 0)
      if (Error Problem = runReference(); Problem || isOver())
        return Problem;
    for (size_t Left = InEveryMode ? Modes.size() : 1; Left > 0; --Left)
      if (Error Problem = checkModule(Modes[Turn++ % Modes.size()]); Problem || isOver())
        return Problem;
  }
  return Result.Modules.empty() ? setAside("no-mode", "none of the modes suits it")
                                : Error::success();
}

Expected<Record> checkProgram(const Checker &Tools, const Campaign &Store, const Agenda &Work,
                              const TriagePolicy &Policy, const ProgramId &Program,
                              StringRef HeaderFolder) {
  Expected<std::optional<TestProgram>> Made = Work.program(Program);
  if (!Made)
    return Made.takeError();
  ProgramCheck Check(Tools, Store, Work, Policy, Program, Made->value_or(TestProgram()));
  if (Error Problem = *Made ? Check.run(HeaderFolder)
                            : Check.setAside("not-generated", "the generator fails on this seed"))
    return Problem;
  return std::move(Check.Result);
}

} // namespace rmstruct
