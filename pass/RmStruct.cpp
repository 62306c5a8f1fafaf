//===- RmStruct.cpp - The pass --------------------------------------------===//

#include "RmStruct/RmStruct.h"

#include "Flatten.h"
#include "support/PassError.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

PreservedAnalyses flattenAsPass(Module &M, const Options &Opts, Report *Full) {
  const Detail Needed = Opts.Strict ? Detail::Outcomes : Detail::Remarks;
  Expected<Flattened> Result = flatten(M, Opts, Full ? Detail::Full : Needed);
  if (!Result) {
    M.getContext().diagnose(PassError(PassError::Refusal, toString(Result.takeError())));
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
    M.getContext().diagnose(
        PassError(PassError::NotStrict, (Headline + "\n" + StringRef(Refusals).rtrim()).str()));
  if (Full)
    *Full = std::move(Result->Done);
  return Result->Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses RmStructPass::run(Module &M, ModuleAnalysisManager &) {
  return flattenAsPass(M, Opts, nullptr);
}

} // namespace rmstruct
