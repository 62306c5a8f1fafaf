//===- Worker.cpp - Generate, check and triage one program ----------------===//
//
// Nearly every program passes, so that path is kept short: two runs of clang, one run of the
// original to serve all four modules, and no lli. Only a failure gets the slow, careful checks.
//
//===----------------------------------------------------------------------===//

#include "fuzz/campaign/Worker.h"

using namespace llvm;

namespace rmstruct {

/// Csmith does not promise that its programs end. Nearly all that do, end within this.
static constexpr double SlowCsmithSeconds = 0.2;

/// Each module of a program gets another follow-up, and each seed starts with the next.
static std::string followUpFor(const Subject &Tested, uint64_t Turn) {
  if (Turn % 4 == 0)
    return OptimiseAfter.str();
  // Only of the pass alone is it known that a second run must change nothing.
  if (Turn % 4 == 2)
    return Tested.Passes == DefaultPipeline ? SecondRunAfter.str() : "";
  return AlignmentAfter.str();
}

namespace {

class ProgramCheck {
public:
  ProgramCheck(const Checker &Tools, const Campaign &Store, const TriagePolicy &Policy,
               const ProgramId &Program)
      : Tools(Tools), Store(Store), Policy(Policy) {
    Result.Program = Case.Info.Program = Program;
    Case.Info.SourceName = "source.c";
    Case.Info.Tested = Store.plan()->Tested;
    Case.Info.Versions = Store.plan()->Versions;
  }

  Error run(StringRef HeaderFolder);
  Record Result;

private:
  Error setAside(StringRef Why) {
    Result.SetAside = Why;
    Result.Modules.clear();
    return Error::success();
  }
  Error runReference(StringRef IR);
  Error checkModule(StringRef FrontEnd);
  Error triage(StringRef IR, Judgement Found);

  const Checker &Tools;
  const Campaign &Store;
  const TriagePolicy &Policy;
  Evidence Case;
  std::optional<Behaviour> Reference;
};

} // namespace

Error ProgramCheck::runReference(StringRef IR) {
  bool MayNotEnd = Result.Program.Generator == CsmithGenerator;
  RunSetup Setup = {Limits::ofCpu(MayNotEnd ? SlowCsmithSeconds : Case.Info.Tested.Timeout)};
  if (Error Problem = Tools.Jit.run(IR, Setup).moveInto(Reference))
    return Problem;
  if (Reference->End == Ending::TimedOut)
    return setAside("too-slow");
  return Reference->finished() ? Error::success() : setAside("crashes");
}

Error ProgramCheck::triage(StringRef IR, Judgement Found) {
  if (Found.Outcome == Verdict::Mismatch) {
    if (Error Problem = Tools.check(Case, IR, &Tools.Lli).moveInto(Found))
      return Problem;
    if (Found.Outcome == Verdict::Inconclusive)
      return setAside("unrepeatable");
    if (Found.Outcome == Verdict::Match)
      return setAside("unconfirmed");
    Expected<std::string> Undefined = findUndefinedBehaviour(Case);
    if (!Undefined)
      return Undefined.takeError();
    if (!Undefined->empty())
      return setAside("undefined");
  }
  if (Error Problem = recordFailure(Case, IR, Found))
    return Problem;
  if (Policy.ReduceAll || deservesReduction(Store.findings(), Case.Info))
    if (Error Problem = reduceFailure(Tools, Case, Policy.Budget))
      return Problem;
  return writeEvidence(Store.failureFolder(Result.Program), Case);
}

Error ProgramCheck::checkModule(StringRef FrontEnd) {
  Expected<std::optional<std::string>> IR = Tools.prepare(FrontEnd, Case.Info.Build.Preparation);
  if (!IR)
    return IR.takeError();
  if (!*IR) {
    Result.Modules.push_back({Case.Info.Build.Name, Verdict::Inconclusive, {}});
    return Error::success();
  }
  Case.Info.FollowUp = followUpFor(Case.Info.Tested, Result.Program.Seed + Result.Modules.size());
  Expected<Judgement> Found = Tools.examine(Case, **IR, &Tools.Jit, &*Reference);
  if (!Found)
    return Found.takeError();
  Result.Modules.push_back({Case.Info.Build.Name, Found->Outcome, Found->Statistics});
  // At -O0 the module is the reference itself. Later ones may also differ through a fault of LLVM.
  if (Found->Outcome == Verdict::Inconclusive && Result.Modules.size() == 1)
    return setAside("unrepeatable");
  return isFinding(Found->Outcome) ? triage(**IR, std::move(*Found)) : Error::success();
}

Error ProgramCheck::run(StringRef HeaderFolder) {
  Expected<std::optional<std::string>> Source = generateProgram(Result.Program);
  if (!Source)
    return Source.takeError();
  if (!*Source)
    return setAside("not-generated");
  Case.Source = std::move(**Source);

  std::optional<std::string> FrontEnd;
  for (const Recipe &Build : recipesFor(Result.Program)) {
    CompileOptions Compile = Result.Program.Generator == CsmithGenerator
                                 ? withPrecompiledHeader(Build.Compile, HeaderFolder)
                                 : Build.Compile;
    if (!FrontEnd || Build.Compile.Flags != Case.Info.Build.Compile.Flags)
      if (Error Problem =
              compileSource(Case.Info.SourceName, Case.Source, Compile).moveInto(FrontEnd))
        return Problem;
    if (!FrontEnd)
      return setAside("not-compiled");
    Case.Info.Build = Build;
    if (!Reference)
      if (Error Problem = runReference(*FrontEnd); Problem || !Result.SetAside.empty())
        return Problem;
    if (Error Problem = checkModule(*FrontEnd);
        Problem || Result.failed() || !Result.SetAside.empty())
      return Problem;
  }
  return Error::success();
}

Expected<Record> checkProgram(const Checker &Tools, const Campaign &Store,
                              const TriagePolicy &Policy, const ProgramId &Program,
                              StringRef HeaderFolder) {
  ProgramCheck Check(Tools, Store, Policy, Program);
  if (Error Problem = Check.run(HeaderFolder))
    return Problem;
  return std::move(Check.Result);
}

} // namespace rmstruct
