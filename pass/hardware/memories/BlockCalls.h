//===- BlockCalls.h - Turn block copies and fills into loops --------------===//
//
// The same bytes get the same values, and a copy is never unrolled by elements:
//
//   memcpy(@to, @from, 96)                    for %i < 4, %j < 6: @to[%i][%j] = @from[%i][%j]
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H
#define RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Replaces each `memcpy`, `memmove` and `memset` in \p F by loops over the elements of its target.
void lowerBlockCalls(Kernel &K, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_BLOCKCALLS_H
