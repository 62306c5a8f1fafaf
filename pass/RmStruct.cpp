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
  if (Result->LacksSource) {
    const Obstacle &Last = Result->Done.Obstacles.back();
    M.getContext().diagnose(PassError(
        PassError::Refusal,
        "--emit cannot apply: " + Last.Subject + " " + describe(Last.Why).Cause.str() +
            (Last.At.Line ? "\nin line " + std::to_string(Last.At.Line) + " of " + Last.At.File
                          : "")));
  } else if (Opts.Strict && Result->Done.failsStrict()) {
    std::string Message = any_of(Result->Done.Variables, std::mem_fn(&VariableReport::failsStrict))
                              ? "not every struct variable is split\n"
                              : "the kernel is not fit for hardware\n";
    raw_string_ostream OS(Message);
    printFailures(OS, Result->Done, "error");
    M.getContext().diagnose(PassError(PassError::NotStrict, StringRef(Message).rtrim().str()));
  }
  if (Full)
    *Full = std::move(Result->Done);
  return Result->Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}

PreservedAnalyses RmStructPass::run(Module &M, ModuleAnalysisManager &) {
  return flattenAsPass(M, Opts, nullptr);
}

} // namespace rmstruct
