//===- Helpers.h - Tell each helper which memories it works on ------------===//
//
// Afterwards no pointer to a known memory crosses a call, so a step that changes a
// memory sees all its accesses. `ports/Restore` brings the parameters back:
//
//   call @sum(ptr (@rows + 16 * %i))          call @sum.clone(i64 %i)
//   define @sum(ptr %row)                     define @sum.clone(i64 %row.index)
//                                               %row = @rows + 16 * %row.index
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_HELPERS_H
#define RMSTRUCT_HARDWARE_HELPERS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// The symbols of a helper and of its copies.
using HelperFamily = std::vector<std::string>;

/// Gives a helper that was not inlined one copy for each set of memories that it is passed. The
/// copy names those directly, and takes an index where it took a pointer into the middle of one.
std::vector<HelperFamily> specialiseHelpers(Kernel &K);

/// Once memories are parameters again, copies for memories of like types are one function.
void mergeHelpers(llvm::Module &M, llvm::ArrayRef<HelperFamily> Families);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_HELPERS_H
