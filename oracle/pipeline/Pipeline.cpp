//===- Pipeline.cpp - Build and run textual pipelines ---------------------===//
//
// The half of PassRunner that needs PassBuilder.h, which is slow to compile.
//
//===----------------------------------------------------------------------===//

#include "Flatten.h"
#include "Parameters.h"
#include "driver/Files.h"
#include "driver/Programs.h"
#include "oracle/Modules.h"
#include "oracle/checks/MemoryAccess.h"
#include "oracle/checks/Misalign.h"
#include "oracle/pipeline/OptBinary.h"
#include "oracle/pipeline/PassRunner.h"
#include "oracle/pipeline/PipelineText.h"
#include "report/PragmaReport.h"
#include "support/LLVMCompat.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/StandardInstrumentations.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace rmstruct {
namespace {

struct InstrumentationPass : PassInfoMixin<InstrumentationPass> {
  explicit InstrumentationPass(void (*Instrument)(Module &)) : Instrument(Instrument) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    Instrument(M);
    return PreservedAnalyses::none();
  }

  void (*Instrument)(Module &);
};

struct UnchangedByPass : PassInfoMixin<UnchangedByPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    std::string Before = toText(M);
    PreservedAnalyses Preserved = Inner.run(M, Analyses);
    if (toText(M) != Before)
      M.getContext().emitError("the pipeline within unchanged-by changed the module");
    return Preserved;
  }

  ModulePassManager Inner;
};

/// A crash in printing is one of the tool too. A kernel's report has every kind of entry.
void printEachForm(const Report &Made, Module &M) {
  const std::vector<PragmaReport> Kept = findPragmas(M, nullptr);
  printFailures(nulls(), Made, "warning");
  printListing(nulls(), Made);
  printKeptPragmas(nulls(), Kept);
  printSummary(nulls(), Made);
  nulls() << toJSON(Made) << json::Value(Kept);
}

/// The pass as the rm-struct tool runs it, with the full report, where a listener wants that.
struct ReportingPass : PassInfoMixin<ReportingPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    PassListener *Listener = PassListener::of(M.getContext());
    if (!Listener || !std::exchange(Listener->WantsPorts, false))
      return RmStructPass(Opts).run(M, Analyses);
    Report Full;
    const PreservedAnalyses Preserved = flattenAsPass(M, Opts, &Full);
    // Reading a FIFO changes it.
    for (const FunctionReport &F : Full.Functions)
      for (const PortReport &Port : F.Ports)
        if (Port.IsPointer && !Port.IsFifo && Port.Direction == "in")
          Listener->Inputs.push_back({F.Name, Port.Name});
    if (!Opts.Top.empty())
      printEachForm(Full, M);
    return Preserved;
  }

  Options Opts;
};

} // namespace

static std::string printPipeline(ArrayRef<PassBuilder::PipelineElement> Elements) {
  std::string Text;
  for (const PassBuilder::PipelineElement &Element : Elements) {
    Text += (Text.empty() ? "" : ",") + Element.Name.str();
    if (!Element.InnerPipeline.empty())
      Text += "(" + printPipeline(Element.InnerPipeline) + ")";
  }
  return Text;
}

/// With the cost model of the target, `default<O2>` vectorises as it does in clang and opt.
static std::unique_ptr<TargetMachine> createTargetMachine(const Module &M) {
  InitializeNativeTarget();
  std::string Unknown;
  const Target *Found = TargetRegistry::lookupTarget(M.getTargetTriple(), Unknown);
  return std::unique_ptr<TargetMachine>(
      Found ? Found->createTargetMachine(M.getTargetTriple(), "", "", {}, std::nullopt) : nullptr);
}

static Error parse(PassBuilder &Builder, StringRef Pipeline) {
  ModulePassManager Passes;
  return Builder.parsePassPipeline(Passes, Pipeline);
}

Expected<PassRunner> PassRunner::create(ArrayRef<std::string> PluginPaths, StringRef Pipeline,
                                        StringRef OptPath) {
  PassRunner Runner = PassRunner().verifying();
  if (!OptPath.empty()) {
    OptBinary Opt = {OptPath.str(), {}};
    for (const std::string &Path : PluginPaths)
      Opt.Plugins.push_back(finalPath(Path));
    if (modeOf(Pipeline) && errorToBool(Opt.parses("rm-struct")))
      Opt.Plugins.push_back(pathInPrefix("lib/RmStruct.so"));
    if (Error Failure = Opt.parses(Pipeline))
      return Failure;
    Runner.Opt = std::make_shared<OptBinary>(std::move(Opt));
    return Runner;
  }
  for (const std::string &Path : PluginPaths) {
    // A bare file name would be looked up among the system's libraries.
    SmallString<128> Absolute;
    if (std::error_code Failure = sys::fs::real_path(Path, Absolute))
      return createStringError(Path + ": " + Failure.message());
    Expected<PassPlugin> Plugin = PassPlugin::Load(Absolute.str().str());
    if (!Plugin)
      return Plugin.takeError();
    Runner.Plugins.emplace_back(
        [Loaded = *Plugin](PassBuilder &Builder) { Loaded.registerPassBuilderCallbacks(Builder); });
  }
  if (!Runner.Plugins.empty()) {
    PassBuilder Builder;
    for (const auto &Register : Runner.Plugins)
      Register(Builder);
    Runner.PluginHasThePass = !errorToBool(parse(Builder, "rm-struct"));
  }
  PassBuilder Builder;
  Runner.registerPasses(Builder);
  if (Error Failure = parse(Builder, Pipeline))
    return createStringError("--passes=" + Pipeline + ": " + toString(std::move(Failure)));
  return Runner;
}

bool PassRunner::isStock(StringRef Pipeline) {
  PassBuilder Builder;
  return !errorToBool(parse(Builder, Pipeline));
}

static bool parseReportingPass(StringRef Name, ModulePassManager &Passes,
                               ArrayRef<PassBuilder::PipelineElement>) {
  if (!PassBuilder::checkParametrizedPassName(Name, "rm-struct"))
    return false;
  std::optional<Options> Opts =
      expectedToOptional(PassBuilder::parsePassParameters(parseParameters, Name, "rm-struct"));
  if (Opts)
    Passes.addPass(ReportingPass{{}, std::move(*Opts)});
  return Opts.has_value();
}

void PassRunner::registerPasses(PassBuilder &Builder) const {
  for (const auto &Register : Plugins)
    Register(Builder);
  if (!PluginHasThePass) {
    Builder.registerPipelineParsingCallback(parseReportingPass);
    // This one says what is wrong with the parameters.
    registerPipelineName(Builder);
  }
  Builder.registerPipelineParsingCallback([&Builder](StringRef Name, ModulePassManager &Passes,
                                                     ArrayRef<PassBuilder::PipelineElement> Inner) {
    if (Name == "check-alignment" || Name == "misalign") {
      Passes.addPass(
          InstrumentationPass(Name == "misalign" ? misalignVariables : insertAlignmentChecks));
      return true;
    }
    if (Name != "unchanged-by")
      return false;
    // The parser first asks, without the inner pipeline, whether the name is a module pass.
    UnchangedByPass Check;
    if (!Inner.empty() && errorToBool(Builder.parsePassPipeline(Check.Inner, printPipeline(Inner))))
      return false;
    Passes.addPass(std::move(Check));
    return true;
  });
}

/// Verifies what the pass \p Name has worked on.
static void verifyAfter(StringRef Name, const Any &Unit) {
  const Module *M = nullptr;
  SmallVector<const Function *> Functions;
  if (const auto *Whole = any_cast<const Module *>(&Unit))
    M = *Whole;
  else if (const auto *F = any_cast<const Function *>(&Unit))
    Functions.push_back(*F);
  else if (const auto *L = any_cast<const Loop *>(&Unit))
    Functions.push_back((*L)->getHeader()->getParent());
  else if (const auto *Component = any_cast<const LazyCallGraph::SCC *>(&Unit))
    for (const LazyCallGraph::Node &Member : **Component)
      Functions.push_back(&Member.getFunction());
  std::string Errors = M ? verifierErrors(*M) : "";
  raw_string_ostream Stream(Errors);
  for (const Function *F : Functions)
    if (verifyFunction(*F, &Stream))
      M = F->getParent();
  if (PassListener *Listener = Errors.empty() ? nullptr : PassListener::of(M->getContext()))
    Listener->abandon(PassResult::failure(
        Verdict::InvalidIR, (StringRef(Errors).rtrim() + "\nafter the pass " + Name).str()));
}

struct PassRunner::Workbench {
  Workbench(const PassRunner &Runner, const Module &M, const PipelineTuningOptions &Tuning)
      : Machine(createTargetMachine(M)), Builder(Machine.get(), Tuning, std::nullopt, &Callbacks) {
    HonourOptNone.registerCallbacks(Callbacks);
    Callbacks.registerAfterPassCallback(
        [this](StringRef Name, Any Unit, const PreservedAnalyses &Kept) {
          // Verifying the function for each of its loops is dear, and their adaptor follows.
          const bool IsIdleOnLoop = Kept.areAllPreserved() && any_cast<const Loop *>(&Unit);
          if (VerifiesEach && !IsIdleOnLoop &&
              !isSpecialPass(Name, {"PassManager", "FunctionPassAdaptor"}))
            verifyAfter(Name, Unit);
        });
    Runner.registerPasses(Builder);
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(Components);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  Error run(Module &M, StringRef Pipeline, bool *Changed) {
    // Parsed each time, since some passes can run only once.
    ModulePassManager Passes;
    if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline))
      return Failure;
    const PreservedAnalyses Preserved = Passes.run(M, Modules);
    if (Changed)
      *Changed = !Preserved.areAllPreserved();
    // Its proxies clear the other managers.
    Modules.clear();
    return Error::success();
  }

  bool VerifiesEach = false;
  std::unique_ptr<TargetMachine> Machine;
  PassInstrumentationCallbacks Callbacks;
  OptNoneInstrumentation HonourOptNone{/*DebugLogging=*/false};
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

Error PassRunner::runHere(Module &M, StringRef Pipeline, bool *Changed) const {
  if (Opt) {
    Expected<PassResult> Result = Opt->run(M, Pipeline);
    if (Result && Result->Outcome != Verdict::Match)
      PassListener::of(M.getContext())->abandon(*Result);
    if (Changed)
      *Changed = true;
    return Result.takeError();
  }
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Pipeline.contains("<O2>") || Pipeline.contains("<O3>");
  std::shared_ptr<Workbench> &Bench =
      Workbenches[{Triple(M.getTargetTriple()).str(), Tuning.SLPVectorization}];
  if (!Bench)
    Bench = std::make_shared<Workbench>(*this, M, Tuning);
  // Whoever asks for the result verifies the module at the end.
  Bench->VerifiesEach = VerifiesEach && !isThePass(Pipeline);
  return Bench->run(M, Pipeline, Changed);
}

void PassRunner::warmUp() const {
  if (Opt)
    return;
  LLVMContext Context;
  const std::unique_ptr<Module> Empty =
      cantFail(parseModule("target triple = \"" + sys::getDefaultTargetTriple() + "\"", Context));
  // A plugin may add itself to `default<O2>`, and must not run in this process.
  for (StringRef Pipeline : {"no-op-module", Plugins.empty() ? "default<O2>" : "no-op-module"})
    cantFail(runHere(*Empty, Pipeline));
}

} // namespace rmstruct
