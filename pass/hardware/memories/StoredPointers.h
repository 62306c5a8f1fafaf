//===- StoredPointers.h - Keep numbers where a kernel keeps pointers ------===//
//
// If each pointer that a memory ever holds is null or leads into a known memory,
// it holds the offset instead, and the number of the target if there are several:
//
//   @cursor = global ptr @bytes              @cursor = global i32 0
//   %p = load ptr, ptr @cursor               %p = @bytes + (load i32, ptr @cursor)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_STOREDPOINTERS_H
#define RMSTRUCT_HARDWARE_MEMORIES_STOREDPOINTERS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// \p K has been normalised. Returns whether anything has changed.
bool numberStoredPointers(Kernel &K);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_STOREDPOINTERS_H
