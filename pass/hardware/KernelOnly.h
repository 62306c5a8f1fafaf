//===- KernelOnly.h - Leave nothing in a module but its kernel ------------===//
//
// All that the top function reaches stays as it is, and nothing else stays:
//
//   @taps, @kernel.flat, @kernel, @main, @llvm.global_ctors      @taps, @kernel.flat
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_KERNELONLY_H
#define RMSTRUCT_HARDWARE_KERNELONLY_H

#include "llvm/IR/Function.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// Debug info goes with what it describes. Fails if the value of a global would be lost.
llvm::Error keepOnlyKernel(llvm::Function &Top, llvm::Function &Wrapper);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_KERNELONLY_H
