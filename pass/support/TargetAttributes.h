//===- TargetAttributes.h - What a new function takes from its caller -----===//

#ifndef RMSTRUCT_SUPPORT_TARGETATTRIBUTES_H
#define RMSTRUCT_SUPPORT_TARGETATTRIBUTES_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// These decide whether \p New can be inlined, and the registers in which a vector is passed.
inline void inheritTargetAttributes(llvm::Function &New, const llvm::Function &Caller) {
  for (llvm::StringRef Kind : {"target-cpu", "target-features", "min-legal-vector-width"})
    if (Caller.hasFnAttribute(Kind))
      New.addFnAttr(Caller.getFnAttribute(Kind));
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_TARGETATTRIBUTES_H
