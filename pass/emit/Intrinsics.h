//===- Intrinsics.h - Write intrinsics with C's operators and library -----===//

#ifndef RMSTRUCT_EMIT_INTRINSICS_H
#define RMSTRUCT_EMIT_INTRINSICS_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// Replaces `frem` and each intrinsic that it knows. Hints go.
void lowerToOperators(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_INTRINSICS_H
