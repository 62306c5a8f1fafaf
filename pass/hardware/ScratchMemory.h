//===- ScratchMemory.h - Make locals of what a kernel allocates and frees -===//
//
// A block becomes a slot if its size has a bound, its address stays in registers
// of one function, and no two blocks of one call are in use at a time:
//
//   %p = call ptr @malloc(i64 %bytes)     ; at most 24      %p = alloca [3 x i64]
//   call void @free(ptr %p)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_SCRATCHMEMORY_H
#define RMSTRUCT_HARDWARE_SCRATCHMEMORY_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// \p F is not recursive. Returns whether it has changed.
bool localiseScratchMemory(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_SCRATCHMEMORY_H
