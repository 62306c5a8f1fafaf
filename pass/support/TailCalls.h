//===- TailCalls.h - What a guaranteed tail call fixes --------------------===//

#ifndef RMSTRUCT_SUPPORT_TAILCALLS_H
#define RMSTRUCT_SUPPORT_TAILCALLS_H

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Marks a call of a kernel that was `musttail`. What it is passed keeps its layout, as behind any
/// such call; the released signatures of kernels rest on that.
inline constexpr llvm::StringLiteral FormerTailCallAttribute = "rm-struct-was-musttail";

/// Whether a `musttail` call makes \p F share its signature with another function.
inline bool isTiedByTailCall(const llvm::Function &F) {
  return llvm::any_of(F,
                      [](const llvm::BasicBlock &B) { return B.getTerminatingMustTailCall(); }) ||
         llvm::any_of(F.users(), [](const llvm::User *U) {
           const auto *Call = llvm::dyn_cast<llvm::CallInst>(U);
           return Call && Call->isMustTailCall();
         });
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_TAILCALLS_H
