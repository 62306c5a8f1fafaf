//===- Prototypes.h - Calls through the declarations of old C -------------===//
//
// The callee gets the arguments that it got before, by a call that the graph can follow.
//
//   call void (ptr, ...) @f(ptr %p)     call void @f(ptr %p)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_PROTOTYPES_H
#define RMSTRUCT_PREPARE_PROTOTYPES_H

#include "llvm/IR/Module.h"

namespace rmstruct {

/// Gives a call without a prototype the type of its callee, if its arguments fit, and gives a
/// `malloc(unsigned)` the size that the C library reads.
void mendPrototypes(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_PROTOTYPES_H
