// An outside compiler that has the pass in its own pipeline.

#include "RmStruct/RmStruct.h"

#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"

int main(int, char **Argv) {
  llvm::LLVMContext Context;
  llvm::SMDiagnostic Fault;
  std::unique_ptr<llvm::Module> M = llvm::parseIRFile(Argv[1], Fault, Context);
  if (!M)
    return 2;

  llvm::ModuleAnalysisManager Analyses;
  llvm::PassBuilder().registerModuleAnalyses(Analyses);

  rmstruct::Options Options;
  Options.WholeProgram = true;
  llvm::ModulePassManager Passes;
  Passes.addPass(rmstruct::RmStructPass(Options));
  Passes.run(*M, Analyses);
  M->print(llvm::outs(), nullptr);
}
