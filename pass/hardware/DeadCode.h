//===- DeadCode.h - Remove the arrays and loops that nothing needs --------===//
//
// LLVM's cheap passes keep a store in a loop, and a loop without effect. Both are
// what is left where only simulation code, or a copy that has gone, read a local:
//
//   for %i < 4: store @in[%i], %copy[%i]      ret %sum
//   ret %sum
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_DEADCODE_H
#define RMSTRUCT_HARDWARE_DEADCODE_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Erases the stores to \p Storage if they are all that uses it. Returns whether there was one.
bool removeStoresIfUnread(llvm::Value &Storage);

/// Each access of \p F is of a whole element.
void removeDeadArraysAndLoops(Kernel &K, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_DEADCODE_H
