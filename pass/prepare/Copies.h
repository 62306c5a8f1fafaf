//===- Copies.h - Internal copies of functions ----------------------------===//

#ifndef RMSTRUCT_PREPARE_COPIES_H
#define RMSTRUCT_PREPARE_COPIES_H

#include "llvm/IR/Function.h"

namespace rmstruct {

struct Clone {
  llvm::Function *Original;
  llvm::Function *Copy;
};

/// A copy of \p F that no other module can see, named with \p Suffix.
llvm::Function *cloneAsInternal(llvm::Function &F, const llvm::Twine &Suffix);

/// Whether a call of \p F may run a copy of the body in this module instead.
bool canClone(const llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_COPIES_H
