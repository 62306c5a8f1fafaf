//===- BlockCalls.h - Turn block copies and fills into loops --------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H
#define RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Replaces each `memcpy`, `memmove` and `memset` in \p F by loops over the elements of its target.
void lowerBlockCalls(Kernel &K, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H
