//===- Triage.cpp - From a failing module to evidence ---------------------===//

#include "fuzz/triage/Triage.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/triage/Culprit.h"
#include "fuzz/triage/Edits.h"
#include "fuzz/triage/FaultTest.h"
#include "fuzz/triage/PlainCommands.h"
#include "fuzz/triage/Reducer.h"
#include "fuzz/triage/Report.h"
#include "fuzz/triage/Traits.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace rmstruct {

/// The first line of the report of \p Sanitizers, or nothing.
static Expected<std::string> runSanitized(const Evidence &Case, StringRef Sanitizers) {
  Expected<std::string> Clang = findLLVMTool("clang");
  if (!Clang)
    return Clang.takeError();
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  const std::string &Name = Case.Info.SourceName;
  if (Error Problem =
          joinErrors(writeFileAtomically(Folder->file(Name), Case.Source),
                     writeFileAtomically(Folder->file("bench-" + Name), Case.BenchSource)))
    return Problem;

  std::vector<std::string> Build = {*Clang, Name, "-o", "program", "-lm"};
  if (!Case.BenchSource.empty())
    Build.push_back("bench-" + Name);
  append_range(Build, Case.Info.Build.Compile.Flags);
  // The sanitizers are passes themselves.
  if (auto Flag = find(Build, "-disable-llvm-passes"); Flag != Build.end())
    Build.erase(std::prev(Flag), std::next(Flag));
  Build.insert(Build.end(),
               {"-O0", "-g0", "-w", "-fsanitize=" + Sanitizers.str(), "-fno-sanitize-recover=all"});
  if (!StringRef(Name).ends_with(".c"))
    Build.emplace_back("--driver-mode=g++");
  Expected<ChildResult> Built = runCommand({Limits::ofCpu(120), Folder->path()}, Build);
  if (!Built)
    return Built.takeError();
  // A program may link under lli and not here, as one that replaces what the sanitizer defines.
  if (!Built->succeeded() && (StringRef(Built->Stderr).contains("undefined reference") ||
                              StringRef(Built->Stderr).contains("multiple definition")))
    return "";
  if (!Built->succeeded())
    return createStringError("cannot build with -fsanitize=" + Sanitizers + " (is libclang-rt-" +
                             Twine(LLVM_VERSION_MAJOR) + "-dev installed?): " +
                             StringRef(Built->Stderr).take_front(500).rtrim());

  ChildSetup Setup = {Limits::ofCpu(4 * Case.Info.Tested.Timeout), Folder->path(), Case.Stdin};
  Setup.Limit.MemoryBytes = 0;
  constexpr StringLiteral Options =
      "symbolize=0:detect_leaks=0:allocator_may_return_null=1:hard_rss_limit_mb=4096";
  Setup.Environment = {{"ASAN_OPTIONS", Options.str()}, {"MSAN_OPTIONS", Options.str()}};
  std::vector<std::string> Command = {Folder->file("program")};
  append_range(Command, Case.Info.Arguments);
  Expected<ChildResult> Ran = runCommand(Setup, Command);
  if (!Ran)
    return Ran.takeError();
  // A sanitizer that cannot start on this kernel says something else, and condemns no program.
  for (StringRef Line : split(Ran->Stderr, '\n'))
    for (StringRef Mark :
         {"runtime error: ", "ERROR: AddressSanitizer: ", "WARNING: MemorySanitizer: "})
      if (const auto [Place, What] = Line.split(Mark); !What.empty())
        return Place.contains(':') ? (What + " (" + Place.rtrim(": ") + ")").str() : What.str();
  return "";
}

Expected<std::string> findUndefinedBehaviour(const Evidence &Case) {
  if (Case.Source.empty() || !isSourceFile(Case.Info.SourceName))
    return "";
  Expected<std::string> Report = runSanitized(Case, "address,undefined");
  // MemorySanitizer would need an instrumented C++ library.
  if (!Report || !Report->empty() || !StringRef(Case.Info.SourceName).ends_with(".c"))
    return Report;
  return runSanitized(Case, "memory");
}

/// Sets all that follows from \p Result, which is the verdict on `Case.Reduced`.
static Error describe(Evidence &Case, const Judgement &Result) {
  Failure &Info = Case.Info;
  Info.Description = Result.describe();
  Info.Lines = countLines(Case.Reduced);
  Case.ExpectedOutput = Result.Original ? Result.Original->transcript() : "";
  Case.ActualOutput = Result.Flattened ? Result.Flattened->transcript() : Info.Description;

  Info.Failed = Result.Failed;
  Info.Checks = Result.checksNeeded();
  Info.Why.Outcome = Result.Outcome;
  Info.Why.Signature = Result.Signature;
  Info.Why.Constructs.clear();
  if (!Info.Why.Signature.empty())
    return Error::success();
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = parseModule(Case.Reduced, Context);
  if (!M)
    return M.takeError();
  Info.Why.Constructs = constructsOf(**M);
  if (Info.Failed == Check::Optimised)
    Info.Why.Constructs.emplace_back("optimisation afterwards");
  sort(Info.Why.Constructs);
  return Error::success();
}

static Expected<std::string> asText(StringRef IR, bool KeepUseOrder = false) {
  if (IR.empty())
    return "";
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = parseModule(IR, Context);
  if (!M)
    return M.takeError();
  (*M)->setModuleIdentifier("");
  return toText(**M, KeepUseOrder);
}

Error recordTrial(Evidence &Case, const Trial &T) {
  if (Error Problem = joinErrors(asText(T.Subject, /*KeepUseOrder=*/true).moveInto(Case.Original),
                                 asText(T.Bench).moveInto(Case.Bench)))
    return Problem;
  Failure &Info = Case.Info;
  Info.Tested.Passes = T.Passes;
  Info.LinksAfterwards = T.LinksAfterwards;
  Info.Shortest = {T.Passes, T.After, T.AnyPass};
  Info.Checks = T.Checks;
  return Error::success();
}

/// A module that branches on an undefined value passes or fails each test by luck, and reduces to a
/// fault that is none. If the fault also shows with all values defined, that module takes its
/// place.
static Error adoptDefinedModule(const Checker &Tools, Evidence &Case) {
  Trial T = Case.reducedTrial();
  if (!Case.Info.runs() || takesOnePath(Tools, T))
    return Error::success();
  for (std::string *IR : {&T.Subject, &T.Bench}) {
    if (IR->empty())
      continue;
    LLVMContext Context;
    Expected<std::unique_ptr<Module>> M = parseModule(*IR, Context);
    if (!M)
      return M.takeError();
    defineAll(**M);
    (*M)->setModuleIdentifier("");
    *IR = toText(**M);
  }
  const std::optional<Judgement> Now =
      takesOnePath(Tools, T) ? expectedToOptional(Tools.replay(T)) : std::nullopt;
  if (!Now || !isSameFault(Case.Info, *Now))
    return Error::success();
  Case.Reduced = std::move(T.Subject);
  Case.ReducedBench = std::move(T.Bench);
  return describe(Case, *Now);
}

/// The module to reduce is then the one that the code generator gets wrong, and needs no pass.
static Error adoptFaultOfCodeGenerator(const Checker &Tools, Evidence &Case, const Trial &T,
                                       const Judgement &Result) {
  const std::optional<Trial> Alone = trialOfCodeGenerator(Tools, T, Result);
  const std::optional<Judgement> Now =
      Alone ? expectedToOptional(Tools.replay(*Alone)) : std::nullopt;
  if (!Now || Now->Failed != Check::Codegen)
    return Error::success();
  if (Error Problem = asText(Alone->Subject).moveInto(Case.Reduced))
    return Problem;
  Case.ReducedBench.clear();
  Case.Info.Shortest = {Alone->Passes, Alone->After, Alone->AnyPass};
  return describe(Case, *Now);
}

/// A hang is told by its constructs, so the module to reduce is the one that the culprit gets.
static Error adoptInputOfHang(const Checker &Tools, Evidence &Case, const Judgement &Result) {
  PassList Earlier = listPasses(Case.Info.Shortest.Passes);
  if (Result.Outcome != Verdict::PassTimeout || Earlier.size() < 2)
    return Error::success();
  const ListedPass Culprit = Earlier.back();
  Earlier.pop_back();
  const std::optional<PassResult> Input = expectedToOptional(
      Tools.Passes.run(Case.Reduced, pipelineText(Earlier), Case.runSetup().Limit));
  if (!Input || Input->Outcome != Verdict::Match)
    return Error::success();
  Evidence Alone = Case;
  Alone.Info.Shortest.Passes = pipelineText({Culprit});
  Alone.Info.Shortest.AnyPass |= !Culprit.isRmStruct();
  if (Error Problem = asText(Input->Bitcode, /*KeepUseOrder=*/true).moveInto(Alone.Reduced))
    return Problem;
  if (!FaultTest(Tools, Alone).accepts(Alone.reducedTrial()))
    return Error::success();
  Case = std::move(Alone);
  return describe(Case, Result);
}

/// Fills `Flattened`. LLVM's own fault starts from that, so it then has the bench too.
static Error recordOutput(const Checker &Tools, Evidence &Case) {
  const Failure &Info = Case.Info;
  Case.Flattened.clear();
  if (Info.Failed == Check::Codegen || !Tools.Test.empty())
    return Error::success();
  Expected<PassResult> Output =
      Info.FaultOfLLVM
          ? Tools.Judge.flatten(Case.reducedTrial())
          : Tools.Passes.run(Case.Reduced, Info.Shortest.Passes, Case.runSetup().Limit);
  if (Output)
    Case.Flattened = expectedToOptional(asText(Output->Bitcode)).value_or("");
  return Output.takeError();
}

/// Plain commands miss some of what the oracle sees, such as files, so the script is tried first.
static Error tryPlainScript(Evidence &Case) {
  Failure &Info = Case.Info;
  Info.NeedsOnlyLLVM = canDoWithLLVMAlone(Case);
  if (!Info.NeedsOnlyLLVM || Info.Why.Outcome == Verdict::PassTimeout)
    return Error::success();
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (Error Problem = Folder ? writeEvidence(Folder->path(), Case) : Folder.takeError())
    return Problem;
  Expected<ChildResult> Ran =
      runCommand({Limits::ofCpu(Info.Tested.Timeout)}, {"/bin/sh", Folder->file("repro.sh")});
  Info.NeedsOnlyLLVM = Ran && Ran->End == Ending::Exited && Ran->Code == 1;
  return Ran.takeError();
}

Error recordFailure(const Checker &Tools, Evidence &Case, const Trial &T, const Judgement &Result) {
  if (Error Problem = recordTrial(Case, T))
    return Problem;
  Case.Reduced = Case.Original;
  // A bench that the pipeline never sees matters only to a run.
  Case.ReducedBench = Result.checksNeeded().has(Check::Behaviour) ? Case.Bench : "";
  if (Error Problem = describe(Case, Result))
    return Problem;
  if (Error Problem = adoptFaultOfCodeGenerator(Tools, Case, T, Result))
    return Problem;
  if (Error Problem = adoptDefinedModule(Tools, Case))
    return Problem;
  findCulprit(Tools, Case);
  return adoptInputOfHang(Tools, Case, Result);
}

Expected<Verdict> refreshCause(const Checker &Tools, Evidence &Case) {
  Expected<Judgement> Now = Tools.replay(Case.reducedTrial());
  if (!Now)
    return Now.takeError();
  if (Now->Outcome != Case.Info.Why.Outcome)
    return Now->Outcome;
  if (Error Problem = describe(Case, *Now))
    return Problem;
  if (Error Problem = adoptDefinedModule(Tools, Case))
    return Problem;
  if (Case.Info.Why.Culprit.empty())
    findCulprit(Tools, Case);
  return Now->Outcome;
}

Expected<std::string> findCVise() {
  const std::optional<std::string> Chosen = sys::Process::GetEnv("RMSTRUCT_CVISE");
  if (!Chosen)
    return findProgram("cvise", "cvise");
  if (Chosen->empty())
    return createStringError("RMSTRUCT_CVISE is empty, which turns C-Vise off");
  return locateProgram(*Chosen);
}

Error reduceSource(Evidence &Case, double Seconds) {
  if (Seconds <= 0 || !isSourceFile(Case.Info.SourceName))
    return Error::success();
  Expected<std::string> CVise = findCVise();
  if (!CVise)
    return CVise.takeError();
  Expected<TemporaryFolder> Folder = TemporaryFolder::create();
  if (!Folder)
    return Folder.takeError();
  const std::string &Name = Case.Info.SourceName;
  std::string Test =
      "#!/bin/sh\n" +
      shellWords({executablePath(), "replay", Folder->file("finding"), "--source=" + Name}) +
      "\n[ $? = 1 ]\n";
  if (Error Problem = joinErrors(
          joinErrors(writeEvidence(Folder->file("finding"), Case),
                     writeFileAtomically(Folder->file("test.sh"), Test, FileMode::Executable)),
          writeFileAtomically(Folder->file(Name),
                              Case.ReducedSource.empty() ? Case.Source : Case.ReducedSource)))
    return Problem;

  // C-Vise replaces the file after each success, so stopping it loses nothing.
  ChildSetup Setup = {{Seconds, 0, /*MemoryBytes=*/0}, Folder->path()};
  Setup.Environment = {{"TMPDIR", Folder->path()}};
  Expected<ChildResult> Ran = runCommand(Setup, {*CVise, "--n", "1", "--tidy", "./test.sh", Name});
  if (!Ran)
    return Ran.takeError();
  Expected<std::string> Smaller = readText(Folder->file(Name));
  if (!Smaller)
    return Smaller.takeError();
  if (!Smaller->empty() && Smaller->size() < Case.Source.size())
    Case.ReducedSource = *Smaller;
  else
    Case.Info.Notes.push_back("C-Vise did not shrink the source; it " + Ran->describeEnding() +
                              ".");
  return Error::success();
}

Error reduceFailure(const Checker &Tools, Evidence &Case, const ReductionBudget &Budget) {
  // Options are known to fit only the program that they were drawn for. Any pass may refuse them
  // for a smaller one, which would then fail for ever.
  if (Case.Info.Failed == Check::Accepted) {
    Case.Info.Effort = Reduction::Finished;
    return Error::success();
  }
  if (Budget.Seconds > 0)
    if (Error Problem = reduceModule(Tools, Case, Budget.Seconds))
      return Problem;

  if (Case.Info.Why.Outcome == Verdict::PassTimeout) {
    // There is nothing new to see in waiting for it once more.
    Judgement Hang;
    Hang.Outcome = Verdict::PassTimeout;
    Hang.Detail = StringRef(Case.Info.Description).split(": ").second.rtrim();
    if (Error Problem = describe(Case, Hang))
      return Problem;
  } else {
    Expected<Judgement> Result = Tools.replay(Case.reducedTrial());
    if (!Result)
      return Result.takeError();
    if (!isSameFault(Case.Info, *Result))
      Case.Info.Notes.emplace_back("The fault does not show in every run.");
    else if (Error Problem = describe(Case, *Result))
      return Problem;
    // A smaller module may need fewer passes.
    findCulprit(Tools, Case);
    if (Error Problem = recordOutput(Tools, Case))
      return Problem;
  }
  if (Error Problem = tryPlainScript(Case))
    return Problem;
  return reduceSource(Case, Budget.SourceSeconds);
}

Expected<bool> sourceShowsFault(const Checker &Tools, Evidence Case, StringRef Source) {
  // What a reducer of source likes to leave behind.
  CompileOptions Strict = Case.Info.Build.Compile;
  erase(Strict.Flags, "-w");
  Strict.Flags.insert(Strict.Flags.end(), {"-Werror=return-type", "-Werror=format"});
  Expected<std::optional<std::string>> IR = compileSource(Case.Info.SourceName, Source, Strict);
  if (!IR)
    return IR.takeError();
  if (!*IR)
    return false;
  Trial T = Case.originalTrial();
  T.Subject = **IR;
  T.Before = Case.Info.Build.Preparation;
  T.Bench.clear();
  if (!Case.BenchSource.empty()) {
    IR = compileSource(Case.Info.SourceName, Case.BenchSource, {0, Strict.Flags});
    if (!IR)
      return IR.takeError();
    T.Bench = IR->value_or("");
  }
  std::optional<Trial> Prepared = expectedToOptional(Tools.Judge.prepare(T)).value_or(std::nullopt);
  if (!Prepared || !FaultTest(Tools, Case).accepts(*Prepared))
    return false;
  if (!Case.Info.runs())
    return true;
  Case.Source = Source;
  return expectedToOptional(findUndefinedBehaviour(Case)) == "";
}

} // namespace rmstruct
