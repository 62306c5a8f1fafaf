//===- PointerUses.h - Follow a pointer through the IR --------------------===//

#ifndef RMSTRUCT_SUPPORT_POINTERUSES_H
#define RMSTRUCT_SUPPORT_POINTERUSES_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Visits the uses of \p Root and of the pointers that are made of it, in callees too. It does not
/// follow a pointer through memory, so it proves nothing about one that escapes.
inline void forEachPlainUse(llvm::Value &Root, llvm::function_ref<void(llvm::Use &)> Visit) {
  using namespace llvm;
  SmallSetVector<Value *, 16> Pointers;
  Pointers.insert(&Root);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (Use &U : Pointers[Next]->uses()) {
      Visit(U);
      const auto *Call = dyn_cast<CallBase>(U.getUser());
      Function *Callee = Call && Call->isArgOperand(&U) ? Call->getCalledFunction() : nullptr;
      if (isa<GetElementPtrInst, PHINode, SelectInst, AddrSpaceCastInst>(U.getUser()))
        Pointers.insert(U.getUser());
      else if (Callee && !Callee->isDeclaration() && U.getOperandNo() < Callee->arg_size())
        Pointers.insert(Callee->getArg(U.getOperandNo()));
    }
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_POINTERUSES_H
