//===- Cleanup.h - Remove what the rewrite has made dead ------------------===//
//
// Only what has no effect goes, and a variable only if the program used it before.
//
//   %s.y = alloca i32                   ; nothing
//   %unused = getelementptr %s.y, %i
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_CLEANUP_H
#define RMSTRUCT_REWRITE_CLEANUP_H

#include "plan/Plan.h"

namespace rmstruct {

void promoteTemporaries(llvm::Function &F, llvm::ArrayRef<llvm::AllocaInst *> Temporaries);
void removeDeadCode(llvm::Function &F);
/// Constants that nothing uses do not count.
bool isInUse(llvm::GlobalVariable &Global);
/// \p Piece is a global or a stack slot.
void removeIfUnused(llvm::Value &Piece);
/// Removes each function that has become equal to an earlier one of its family, and each that
/// lost its callers to its copies.
void removeDuplicates(llvm::ArrayRef<Clone> Clones);
/// LLVM's SROA loses a copy of part of a slot if the slot's type, such as `x86_fp80`, ends in
/// padding that the copy reaches. Makes each slot that may meet this an array of one element.
void shieldPaddedSlots(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_CLEANUP_H
