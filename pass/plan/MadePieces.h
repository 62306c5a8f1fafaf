//===- MadePieces.h - What the rewrite has made of each variable ----------===//

#ifndef RMSTRUCT_PLAN_MADEPIECES_H
#define RMSTRUCT_PLAN_MADEPIECES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ValueHandle.h"

namespace rmstruct {

struct Variable;

/// The globals and stack slots that a variable's lanes became; null where one was removed.
using MadePieces = llvm::DenseMap<const Variable *, llvm::SmallVector<llvm::WeakVH, 0>>;

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_MADEPIECES_H
