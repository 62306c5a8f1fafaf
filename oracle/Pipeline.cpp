//===- Pipeline.cpp - Build and run textual pipelines ---------------------===//
//
// The half of PassRunner that needs PassBuilder.h, which is slow to compile.
//
//===----------------------------------------------------------------------===//

#include "RmStruct/RmStruct.h"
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
  PassBuilder Builder;
  Runner.registerPasses(Builder);
  ModulePassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline))
    return createStringError("--passes=" + Pipeline + ": " + toString(std::move(Failure)));
  return Runner;
}

void PassRunner::registerPasses(PassBuilder &Builder) const {
  for (const auto &Register : Plugins)
    Register(Builder);
  registerPipelineName(Builder);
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

  Error run(Module &M, StringRef Pipeline) {
    // Parsed each time, since some passes can run only once.
    ModulePassManager Passes;
    if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline))
      return Failure;
    Passes.run(M, Modules);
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

Error PassRunner::runHere(Module &M, StringRef Pipeline) const {
  PipelineTuningOptions Tuning;
  Tuning.SLPVectorization = Pipeline.contains("<O2>") || Pipeline.contains("<O3>");
  std::shared_ptr<Workbench> &Bench =
      Workbenches[{Triple(M.getTargetTriple()).str(), Tuning.SLPVectorization}];
  if (!Bench)
    Bench = std::make_shared<Workbench>(*this, M, Tuning);
  return Bench->run(M, Pipeline);
}

} // namespace rmstruct
