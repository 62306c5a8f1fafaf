//===- Pipeline.cpp - Build and run textual pipelines ---------------------===//
//
// The half of PassRunner that needs PassBuilder.h, which is slow to compile.
//
//===----------------------------------------------------------------------===//

#include "Flatten.h"
#include "Parameters.h"
#include "oracle/MemoryAccess.h"
#include "oracle/Misalign.h"
#include "oracle/Modules.h"
#include "oracle/PassRunner.h"
#include "support/LLVMCompat.h"

#include "llvm/IR/Module.h"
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

Expected<PassRunner> PassRunner::create(ArrayRef<std::string> PluginPaths, StringRef Pipeline) {
  PassRunner Runner;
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

struct PassRunner::Workbench {
  Workbench(const PassRunner &Runner, const Module &M, const PipelineTuningOptions &Tuning)
      : Machine(createTargetMachine(M)), Builder(Machine.get(), Tuning, std::nullopt, &Callbacks) {
    HonourOptNone.registerCallbacks(Callbacks);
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
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Pipeline.contains("<O2>") || Pipeline.contains("<O3>");
  std::shared_ptr<Workbench> &Bench =
      Workbenches[{Triple(M.getTargetTriple()).str(), Tuning.SLPVectorization}];
  if (!Bench)
    Bench = std::make_shared<Workbench>(*this, M, Tuning);
  return Bench->run(M, Pipeline, Changed);
}

void PassRunner::warmUp() const {
  LLVMContext Context;
  const std::unique_ptr<Module> Empty =
      cantFail(parseModule("target triple = \"" + sys::getDefaultTargetTriple() + "\"", Context));
  // A plugin may add itself to `default<O2>`, and must not run in this process.
  for (StringRef Pipeline : {"no-op-module", Plugins.empty() ? "default<O2>" : "no-op-module"})
    cantFail(runHere(*Empty, Pipeline));
}

} // namespace rmstruct
