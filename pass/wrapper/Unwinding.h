//===- Unwinding.h - What the wrapper does when an exception leaves the kernel =//

#ifndef RMSTRUCT_WRAPPER_UNWINDING_H
#define RMSTRUCT_WRAPPER_UNWINDING_H

#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Runs all that follows \p Call in the wrapper for an exception too, and then lets it go on.
void finishOnUnwind(llvm::CallInst &Call);

/// Stops the program instead: the form for hardware has none of the kernel's cleanups.
void stopOnUnwind(llvm::CallInst &Call);

} // namespace rmstruct

#endif // RMSTRUCT_WRAPPER_UNWINDING_H
