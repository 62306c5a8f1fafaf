//===- Position.h - Spots without run-time values, as a lattice -----------===//
//
// A position is a spot that has gone down as far as it can, with one range for
// each array index and for the remaining offset.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POSITION_H
#define RMSTRUCT_ANALYSIS_POSITION_H

#include "layout/Spot.h"

namespace rmstruct {

/// Calls \p Visit for each position at which \p Steps from \p From can end.
Travel forEachLanding(const Spot &From, const Path &Steps,
                      llvm::function_ref<void(const Spot &)> Visit);

/// Positions in one variable with the same key differ only in their ranges.
inline uint64_t keyOf(const Spot &Position) {
  return uint64_t(Position.firstLeaf()) << 32 | Position.depth() << 16 | Position.Fence;
}

/// Widens \p Into to cover \p Other, which has the same key. With \p Saturate, a range that grows
/// takes all that it could ever be. Returns whether anything grew.
bool join(Spot &Into, const Spot &Other, bool Saturate);

/// One term that has all the values of \p Left and \p Right.
Offset hull(const Offset &Left, const Offset &Right);

/// The depth of the smallest node above \p Position that holds the bytes \p Reach around it. The
/// search stops at the fence, unless the pointer has \p Left it.
unsigned scopeOf(const Spot &Position, Interval Reach, bool Left);

/// The bytes \p Reach around \p Position, as a range for `ShapeTable::merge`, given their scope.
Interval bytesOf(const Spot &Position, Interval Reach, unsigned Scope);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POSITION_H
