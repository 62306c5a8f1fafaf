//===- Reduce.cpp - reduce: make a finding, or shrink one further ---------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Progress.h"
#include "fuzz/campaign/Status.h"
#include "fuzz/commands/Git.h"
#include "fuzz/commands/Revisit.h"
#include "fuzz/generate/Modes.h"
#include "fuzz/triage/Report.h"
#include "oracle/Modules.h"
#include "verify/StructCensus.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace rmstruct {

/// All that is known of a user's program before it is checked.
static Expected<Evidence> describeInput(const ReduceRequest &Request, const Module &M,
                                        StringRef IR) {
  Evidence Case;
  Failure &Info = Case.Info;
  // A crash file of the fuzzer knows its pipeline.
  if (std::string Stored = storedPipeline(M); !Stored.empty())
    Info.Tested.Passes = std::move(Stored);
  Info.Tested = Request.Tested.appliedTo(Info.Tested);
  if (!Info.Tested.Test.empty())
    std::tie(Info.Tested.Passes, Info.Tested.AnyPass) = std::pair(NoPasses.str(), true);
  Info.Family = "file";
  Info.Commit = Request.Commit ? *Request.Commit : commitOf(Info.Tested);
  Info.Arguments = Request.Arguments;
  Info.Ignore = Request.Ignore;
  Info.Versions = "rm-struct " + versionString().str();
  Info.Build = {"file", Request.Compile, ""};
  if (!Request.StdinFile.empty())
    if (Error Problem = readText(Request.StdinFile).moveInto(Case.Stdin))
      return Problem;
  // The same question again adds no second failure.
  Info.Program = {"file", xxh3_64bits(IR.str() + shellWords(flagsFor(Info.Tested)) +
                                      shellWords(Info.Tested.Test) + shellWords(Info.Arguments) +
                                      Case.Stdin) >>
                              16};

  SmallString<128> Path;
  if (Request.Inputs.size() != 1 || !isSourceFile(Request.Inputs.front()) ||
      sys::fs::real_path(Request.Inputs.front(), Path))
    return Case;
  Info.Build.Compile.Flags = withAbsoluteIncludes(Info.Build.Compile.Flags);
  Info.Build.Compile.Flags.push_back("-I" + sys::path::parent_path(Path).str());
  Info.SourceName = "source" + sys::path::extension(Request.Inputs.front()).str();
  if (Error Problem = readText(Path).moveInto(Case.Source))
    return Problem;
  return Case;
}

/// Looks for a fault in each way that a campaign or the fuzzer does, and leaves in \p T the way
/// that found one.
static Expected<Judgement> findFault(const Checker &Tools, Trial &T, StringRef Mode) {
  Expected<Judgement> Result = Tools.replay(T);
  if (!Result || Result->Outcome != Verdict::Match || !T.runs() ||
      (Mode != TopMode && Mode != LibraryMode))
    return Result;
  T.LinksAfterwards = true;
  std::optional<Trial> Apart = expectedToOptional(Tools.Judge.prepare(T)).value_or(std::nullopt);
  if (!Apart)
    return Result;
  T = std::move(*Apart);
  return Tools.replay(T);
}

static Expected<ExitCode> reduceFiles(const ReduceRequest &Request) {
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = loadInputs(Request.Inputs, Request.Compile, Context);
  if (!M)
    return M.takeError();
  std::string IR = toBitcode(**M);
  Expected<Evidence> Case = describeInput(Request, **M, IR);
  if (!Case)
    return Case.takeError();
  Expected<Checker> Tools = Checker::create(Case->Info.Tested);
  if (!Tools)
    return Tools.takeError();

  Progress Status;
  Status.show("checking");
  Trial T = Case->originalTrial();
  T.Subject = IR;
  T.Checks = whyNotRunnable(**M).empty() ? CheckSet::usual()
                                         : CheckSet::usual().without({Check::Behaviour});
  Expected<Judgement> Result = findFault(*Tools, T, Case->Info.mode());
  if (!Result)
    return Result.takeError();
  if (Result->Excused == Excuse::Refused)
    return createStringError(Result->Detail);
  if (Result->Outcome == Verdict::Mismatch) {
    Expected<std::string> Undefined = findUndefinedBehaviour(*Case);
    if (!Undefined)
      return Undefined.takeError();
    if (!Undefined->empty()) {
      *Result = {};
      Result->Outcome = Verdict::Inconclusive;
      Result->Detail = "the original has undefined behaviour: " + *Undefined;
    }
  }
  Status.clear();
  if (Result->Outcome == Verdict::Match && !Tools->Test.empty())
    return fileError(Request.Inputs.front(), "is not interesting: " + Result->Detail + ", not 0");
  outs() << Result->describe();
  if (!isFinding(Result->Outcome)) {
    outs() << "There is nothing to reduce.\n";
    return Result->Outcome == Verdict::Match ? ExitSuccess : ExitInconclusive;
  }

  Expected<Campaign> Store = Campaign::lock(Request.Folder);
  if (!Store)
    return Store.takeError();
  if (Error Problem = Store->settleFindings())
    return Problem;
  outs().flush();
  Status.show("reducing");
  if (Error Problem = recordFailure(*Tools, *Case, T, *Result))
    return Problem;
  if (Error Problem = reduceFailure(*Tools, *Case, Request.Budget))
    return Problem;
  if (Error Problem = Store->storeFailure(*Case))
    return Problem;
  const ModuleResult Checked = {"file", Result->Outcome, Result->Statistics,
                                Case->Info.mode().str()};
  if (Error Problem = Store->append(
          {Case->Info.Program, time(nullptr), 0, "", {Checked}, "file", hasStructs(**M)}))
    return Problem;
  if (Error Problem = Store->settleFindings())
    return Problem;
  Status.clear();
  for (const Finding &Found : Store->findings())
    if (any_of(Found.Members,
               [&](auto *Info) { return Info->Program.name() == Case->Info.Program.name(); }))
      outs() << describeFinding(*Store, Found);
  return ExitFinding;
}

/// The evidence in \p Folder, reduced further; nothing if its fault no longer shows.
static Expected<std::optional<Evidence>> reduceAgain(const std::string &Folder,
                                                     const ReduceRequest &Request) {
  Expected<Revisit> Old = Revisit::load(Folder, Request.Tested);
  if (!Old)
    return Old.takeError();
  Expected<Verdict> Now = refreshCause(Old->Tools, Old->Case);
  if (!Now)
    return Now.takeError();
  if (*Now != Old->Case.Info.Why.Outcome) {
    outs() << Folder << ": the fault no longer shows (" << nameOf(*Now) << ")\n";
    return std::nullopt;
  }
  Progress Status;
  Status.show("reducing " + Folder);
  uint64_t Before = Old->Case.Info.Lines;
  if (Error Problem = reduceFailure(Old->Tools, Old->Case, Request.Budget))
    return Problem;
  Status.clear();
  outs() << Folder << ": from " << Before << " to " << Old->Case.Info.Lines << " lines"
         << Old->Case.Info.reductionText() << "\n";
  return std::move(Old->Case);
}

/// Reduces \p Only, or else the best failure of each finding, and then groups them afresh.
static Expected<ExitCode> reduceInCampaign(const std::string &Folder, const ReduceRequest &Request,
                                           const std::optional<ProgramId> &Only) {
  Expected<Campaign> Store = Campaign::lock(Folder);
  if (!Store)
    return Store.takeError();
  if (Error Problem = Store->settleFindings())
    return Problem;
  std::vector<ProgramId> Programs;
  for (const Finding &Found : Store->findings())
    Programs.push_back(Found.best().Program);
  ExitCode Code = ExitSuccess;
  for (const ProgramId &Program : Only ? std::vector{*Only} : Programs) {
    Expected<std::optional<Evidence>> Case = reduceAgain(Store->failureFolder(Program), Request);
    if (!Case)
      return Case.takeError();
    if (!*Case)
      continue;
    Code = ExitFinding;
    if (Error Problem = Store->storeFailure(**Case))
      return Problem;
  }
  if (Error Problem = Store->settleFindings())
    return Problem;
  for (const Finding &Found : Store->findings())
    outs() << describeFinding(*Store, Found);
  return Code;
}

Expected<ExitCode> reduceMain(const ReduceRequest &Request) {
  if (Request.Inputs.size() != 1 || !sys::fs::is_directory(Request.Inputs.front()))
    return reduceFiles(Request);
  const std::string &Folder = Request.Inputs.front();
  if (Campaign::existsAt(Folder))
    return reduceInCampaign(Folder, Request, std::nullopt);
  Expected<Failure> Info = readFailure(Folder);
  if (!Info)
    return Info.takeError();
  if (SmallString<128> Home;
      !sys::fs::real_path(Folder + "/../..", Home) && Campaign::existsAt(Home))
    return reduceInCampaign(Home.str().str(), Request, Info->Program);

  Expected<std::optional<Evidence>> Case = reduceAgain(Folder, Request);
  if (!Case)
    return Case.takeError();
  if (!*Case)
    return ExitSuccess;
  (*Case)->Info.Id = Info->id();
  if (Error Problem = writeEvidence(Folder, **Case))
    return Problem;
  return ExitFinding;
}

} // namespace rmstruct
