//===- Callers.h - Forget what LLVM has inferred of a function ------------===//

#ifndef RMSTRUCT_SUPPORT_CALLERS_H
#define RMSTRUCT_SUPPORT_CALLERS_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

/// What has been inferred of a function has been inferred of its callers too. Gives \p Drop each
/// of \p Functions, each function that calls one at any depth, and those calls.
void forEachCaller(llvm::ArrayRef<llvm::Function *> Functions, auto Drop) {
  llvm::SetVector<llvm::Function *> Callers(Functions.begin(), Functions.end());
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    Drop(*Callers[Next]);
    for (llvm::User *U : Callers[Next]->users())
      if (auto *Call = llvm::dyn_cast<llvm::CallBase>(U)) {
        Drop(*Call);
        Callers.insert(Call->getFunction());
      }
  }
}

/// Lets \p Holder, a function or a call, run simulation code, which may allocate, print and abort.
void allowSimulation(auto &Holder) {
  using enum llvm::Attribute::AttrKind;
  for (const auto Kind : {Memory, WillReturn, NoFree, NoSync, Speculatable})
    Holder.removeFnAttr(Kind);
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_CALLERS_H
