//===- Directions.h - What a flattened kernel does with each port ---------===//
//
// The plan has one view of a function for all its callers, so ports that share
// an accessor share their uses too. This follows one pointer through the
// flattened code, and returns from each call to where it was made.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_INTERFACE_DIRECTIONS_H
#define RMSTRUCT_ANALYSIS_INTERFACE_DIRECTIONS_H

#include "analysis/representation/View.h"

namespace rmstruct {

/// The `Usage` of what \p Pointer leads to, after \p Loads loads of pointers. Wherever the pointer
/// is lost from sight, everything may happen.
uint8_t useOfMemory(llvm::Value &Pointer, unsigned Loads = 0);

/// Whether \p Pointer goes anywhere that `useOfMemory` does not follow.
bool isLostFromSight(llvm::Value &Pointer);

/// Whether anything depends on \p Scalar, other than unread variables and unused parameters.
bool isValueUsed(llvm::Value &Scalar);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_INTERFACE_DIRECTIONS_H
