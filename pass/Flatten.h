//===- Flatten.h - The phases of the pass, in order -----------------------===//

#ifndef RMSTRUCT_FLATTEN_H
#define RMSTRUCT_FLATTEN_H

#include "RmStruct/RmStruct.h"
#include "report/Report.h"

namespace rmstruct {

struct Flattened {
  Report Done;
  bool Changed = false;
  /// With a top function that an earlier run has not flattened.
  std::optional<KernelInterface> Kernel = {};
  /// `Emit` is asked for, and obstacles have kept the source from being written.
  bool LacksSource = false;
};

/// Fails only if the options do not fit \p M, or if it is beyond the limits. `Strict` is left to
/// the caller, who finds each merge and pack in the report.
llvm::Expected<Flattened> flatten(llvm::Module &M, const Options &Opts, Detail Wanted);

/// `flatten` and `Strict`, with each failure an error for the context's handler. \p Full may be
/// null.
llvm::PreservedAnalyses flattenAsPass(llvm::Module &M, const Options &Opts, Report *Full);

} // namespace rmstruct

#endif // RMSTRUCT_FLATTEN_H
