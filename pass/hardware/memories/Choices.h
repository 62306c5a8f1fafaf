//===- Choices.h - Replace choices of pointers by choices of numbers ------===//
//
// A `phi` or `select` of pointers into known memories becomes one of offsets,
// and one of the memories' numbers if there are several:
//
//   %p = phi ptr [@a, ...], [%next, ...]     %i = phi i64 [0, ...], [%i.next, ...]
//   load i32, ptr %p                         load i32, ptr (@a + 4 * %i)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H
#define RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Afterwards the address of each load, store and call of \p F is a chain of GEPs on one memory,
/// and comparisons and differences are of offsets, wherever the memories are known. A call with
/// several pointers is left as it is. Adds the new offsets to \p Walkers.
void resolveChoices(Kernel &K, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_CHOICES_H
