//===- Inlining.h - Make one function of a kernel and its helpers ---------===//
//
// Callees are simplified before their callers, so that each is simplified once. But
// one with a single call is left as it is until that call is reached, or a chain of
// them would be copied again at each level. Arithmetic stays as the source wrote it:
//
//   store %x, %slot                           %y = add %x, 1
//   call @increment(ptr %slot)
//   %y = load %slot
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_INLINING_H
#define RMSTRUCT_HARDWARE_INLINING_H

#include "hardware/Kernel.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace rmstruct {

/// Inlines each helper that is not recursive and that the source does not mark `noinline`, and puts
/// what slots it can in registers; the memories for which \p Stays holds are left for later. A
/// marked helper is inlined too if pointers go in or out of it other than as parameters. Where the
/// result would be too large, the larger helpers with several calls stay too.
void inlineHelpers(Kernel &K, llvm::function_ref<bool(const Memory &)> Stays);

/// For `loop-unroll-full`, whatever the source says.
void markForUnrolling(llvm::Loop &L);
void dropVolatile(llvm::Function &F);

/// Returns false if \p Call cannot be inlined. Appends the calls that take its place to \p Calls.
bool inlineCall(Kernel &K, llvm::CallBase &Call,
                llvm::SmallVectorImpl<llvm::CallBase *> *Calls = nullptr);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_INLINING_H
