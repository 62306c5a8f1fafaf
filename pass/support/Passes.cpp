//===- Passes.cpp - Run passes of LLVM's on one function ------------------===//

#include "support/Passes.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace rmstruct {

struct FunctionPasses::Managers {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  StringMap<FunctionPassManager> Pipelines;
};

FunctionPasses::FunctionPasses() : Own(std::make_unique<Managers>()) {
  Own->Builder.registerModuleAnalyses(Own->Modules);
  Own->Builder.registerFunctionAnalyses(Own->Functions);
  Own->Builder.registerLoopAnalyses(Own->Loops);
  Own->Builder.crossRegisterProxies(Own->Loops, Own->Functions, Own->Components, Own->Modules);
}

FunctionPasses::~FunctionPasses() = default;

void FunctionPasses::run(StringRef Pipeline, Function &F) {
  FunctionPassManager &Manager = Own->Pipelines[Pipeline];
  if (Manager.isEmpty())
    cantFail(Own->Builder.parsePassPipeline(Manager, Pipeline));
  Manager.run(F, Own->Functions);
  Own->Functions.clear();
}

} // namespace rmstruct
