//===- Plugin.cpp - The entry point for opt and clang ---------------------===//

#include "RmStruct/RmStruct.h"

#include "support/LLVMCompat.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "rm-struct", RMSTRUCT_VERSION, [](PassBuilder &Builder) {
            rmstruct::registerPipelineName(Builder);
            Builder.registerPipelineStartEPCallback(
                [](ModulePassManager &Passes, OptimizationLevel) {
                  Passes.addPass(rmstruct::RmStructPass());
                });
          }};
}
