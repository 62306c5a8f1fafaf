//===- Storage.h - Globals and stack slots, treated alike -----------------===//

#ifndef RMSTRUCT_SUPPORT_STORAGE_H
#define RMSTRUCT_SUPPORT_STORAGE_H

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// The type of all of \p V; null unless it is a global or a stack slot of one object.
inline llvm::Type *storedTypeOf(const llvm::Value *V) {
  if (const auto *Global = llvm::dyn_cast<llvm::GlobalVariable>(V))
    return Global->getValueType();
  const auto *Slot = llvm::dyn_cast<llvm::AllocaInst>(V);
  return Slot && !Slot->isArrayAllocation() ? Slot->getAllocatedType() : nullptr;
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_STORAGE_H
