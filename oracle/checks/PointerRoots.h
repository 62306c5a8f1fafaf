//===- PointerRoots.h - The one object that a pointer must come from ------===//

#ifndef RMSTRUCT_ORACLE_CHECKS_POINTERROOTS_H
#define RMSTRUCT_ORACLE_CHECKS_POINTERROOTS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// Looks within one function: through offsets, choices, and the stack slots in which unoptimised
/// code keeps its pointers. It shares nothing with the analysis of the pass, which it is to check.
class PointerRoots {
public:
  /// The variable, parameter, call or load that \p Pointer is derived from; null if several.
  llvm::Value *of(llvm::Value *Pointer);

private:
  /// The slot that \p V is loaded from, if nothing but loads and stores use that.
  llvm::AllocaInst *slotOf(const llvm::Value *V);

  llvm::DenseMap<const llvm::AllocaInst *, bool> IsPlain;
  llvm::DenseMap<const llvm::AllocaInst *, llvm::Value *> BySlot;
};

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_CHECKS_POINTERROOTS_H
