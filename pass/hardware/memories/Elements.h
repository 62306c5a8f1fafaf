//===- Elements.h - Make each access one of a whole element ---------------===//
//
// An access that is wider than an element becomes several, and a store to a
// part of one reads the rest first. No byte of any memory moves:
//
//   load i32, ptr (@words + 4 * %i)           @words[2 * %i] | @words[2 * %i + 1] << 16
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_ELEMENTS_H
#define RMSTRUCT_HARDWARE_MEMORIES_ELEMENTS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Afterwards each load and store of \p F in a known memory has the form that `accessesOf` wants,
/// unless it is volatile or atomic and of another type than the elements, or either is a pointer.
void accessByElement(Kernel &K, llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_ELEMENTS_H
