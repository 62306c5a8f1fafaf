//===- RowSteps.h - Steps through a port that may count in rows ----------===//
//
// An optimiser turns `rows++` into a step by bytes, and the type of the row is
// gone. An extent that counts rows would then be taken to count their elements.
// A step that names its type is taken at its word.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PLAN_ROWSTEPS_H
#define RMSTRUCT_PLAN_ROWSTEPS_H

#include "graph/Cycles.h"

namespace rmstruct {

/// Whether an index of \p Steps may count in more than an element of \p Size.
bool maySelectRow(const AccessPath &Steps, int64_t Size);

/// Whether \p F moves a pointer again and again by more than an element of \p Size, with nothing to
/// show that it stays in \p Extent of them. \p MaxTurns is that of the loop whose own pointer it
/// moves, or 0.
bool mayWalkRows(const Flow &F, const Cycles &Repeated, int64_t MaxTurns, int64_t Extent,
                 int64_t Size);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_ROWSTEPS_H
