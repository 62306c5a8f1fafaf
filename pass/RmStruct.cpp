//===- RmStruct.cpp - The pass --------------------------------------------===//

#include "RmStruct/RmStruct.h"

#include "Flatten.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

PreservedAnalyses RmStructPass::run(Module &M, ModuleAnalysisManager &) {
  Expected<Flattened> Result = flatten(M, Opts, Detail::Outcomes);
  if (!Result) {
    M.getContext().emitError("rm-struct: " + toString(Result.takeError()));
    return PreservedAnalyses::none();
  }
  std::string Refusals;
  raw_string_ostream OS(Refusals);
  for (const VariableReport &Var : Result->Done.Variables)
    if (Opts.Strict && Var.failsStrict())
      printDiagnostic(OS, Var, "error");
  const StringRef Headline = Refusals.empty() ? "the kernel is not fit for hardware"
                                              : "not every struct variable is split";
  if (Opts.Strict)
    for (const Obstacle &Found : Result->Done.Obstacles)
      printDiagnostic(OS, Found, "error");
  if (!Refusals.empty())
    M.getContext().emitError("rm-struct: " + Headline + "\n" + StringRef(Refusals).rtrim());
  return Result->Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

} // namespace rmstruct
