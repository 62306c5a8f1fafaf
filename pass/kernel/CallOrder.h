//===- CallOrder.h - The functions of a kernel, and which are recursive ---===//

#ifndef RMSTRUCT_KERNEL_CALLORDER_H
#define RMSTRUCT_KERNEL_CALLORDER_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/InstrTypes.h"

#include <vector>

namespace rmstruct {

/// Null unless \p I is a direct call.
inline llvm::Function *calleeOf(const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::CallBase>(&I);
  return Call ? Call->getCalledFunction() : nullptr;
}

/// Those with a body that \p Top reaches, callees before their callers. \p Wrapper, which may be
/// null, is not among them, even if the kernel takes its address.
std::vector<llvm::Function *> functionsOf(llvm::Function &Top, const llvm::Function *Wrapper);

using FunctionSet = llvm::SmallPtrSet<const llvm::Function *, 8>;

/// Those that can call themselves through direct calls.
FunctionSet recursiveFunctionsOf(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_CALLORDER_H
