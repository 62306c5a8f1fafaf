//===- Recovery.h - Crashes that are not the fault of the pass ------------===//

#ifndef RMSTRUCT_FUZZ_FUZZER_RECOVERY_H
#define RMSTRUCT_FUZZ_FUZZER_RECOVERY_H

#include "llvm/Support/CrashRecoveryContext.h"

namespace rmstruct {

/// Runs \p Work, and returns false if it crashes, in which case its memory leaks. libFuzzer would
/// otherwise report a crash in LLVM's reader or mutators as a finding.
inline bool survives(llvm::function_ref<void()> Work) {
  llvm::CrashRecoveryContext::Enable();
  bool Survived = llvm::CrashRecoveryContext().RunSafely(Work);
  llvm::CrashRecoveryContext::Disable();
  return Survived;
}

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_FUZZER_RECOVERY_H
