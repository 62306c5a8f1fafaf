//===- Lattice.h - Locations without run-time values, as a lattice --------===//
//
// A location is a location that has gone down as far as it can, with one range for
// each array index and for the remaining offset.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_LATTICE_H
#define RMSTRUCT_ANALYSIS_POINTSTO_LATTICE_H

#include "layout/Location.h"

namespace rmstruct {

/// Calls \p Visit for each location at which \p Steps from \p From can end.
Travel forEachLanding(const Location &From, const AccessPath &Steps,
                      llvm::function_ref<void(const Location &)> Visit);

/// Locations in one variable with the same key differ only in their ranges.
inline uint64_t keyOf(const Location &Where) {
  return uint64_t(uint32_t(Where.Element)) << 32 | Where.firstLeaf() << 18 | Where.depth() << 9 |
         Where.Fence;
}

/// Widens \p Into to cover \p Other, which has the same key. With \p Saturate, a range that grows
/// takes all that it could ever be. Returns whether anything grew.
bool join(Location &Into, const Location &Other, bool Saturate);

/// One term that has all the values of \p Left and \p Right.
Offset hull(const Offset &Left, const Offset &Right);

/// The depth of the smallest node above \p Where that holds the bytes \p Reach around it. The
/// search stops at the fence, unless the pointer has \p Left it.
unsigned scopeOf(const Location &Where, Interval Reach, bool Left);

/// The bytes \p Reach around \p Where, as a range for `ShapeTable::merge`, given their scope.
Interval bytesOf(const Location &Where, Interval Reach, unsigned Scope);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_LATTICE_H
