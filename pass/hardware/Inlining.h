//===- Inlining.h - Make one function of a kernel and its helpers ---------===//

#ifndef RMSTRUCT_HARDWARE_INLINING_H
#define RMSTRUCT_HARDWARE_INLINING_H

#include "hardware/Kernel.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace rmstruct {

/// No exception leaves a kernel, so unless it catches some, none needs to be cleaned up after.
void dropCleanups(Kernel &K);

/// Inlines each helper that is not recursive and that the source does not mark `noinline`, and puts
/// what slots it can in registers; the memories for which \p Stays holds are left for later. A
/// marked helper is inlined too if pointers go in or out of it other than as parameters.
void inlineHelpers(Kernel &K, llvm::function_ref<bool(const Memory &)> Stays);

/// For `loop-unroll-full`, whatever the source says.
void markForUnrolling(llvm::Loop &L);
void dropVolatile(llvm::Function &F);

/// Returns false if \p Call cannot be inlined.
bool inlineCall(Kernel &K, llvm::CallBase &Call);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_INLINING_H
