//===- Functions.h - What limits the changes to a function ----------------===//

#ifndef RMSTRUCT_SUPPORT_FUNCTIONS_H
#define RMSTRUCT_SUPPORT_FUNCTIONS_H

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Whether a `musttail` call makes \p F share its signature with another function.
inline bool isTiedByTailCall(const llvm::Function &F) {
  return llvm::any_of(F,
                      [](const llvm::BasicBlock &B) { return B.getTerminatingMustTailCall(); }) ||
         llvm::any_of(F.users(), [](const llvm::User *U) {
           return llvm::isa<llvm::CallInst>(U) && llvm::cast<llvm::CallInst>(U)->isMustTailCall();
         });
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_FUNCTIONS_H
