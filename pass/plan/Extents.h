//===- Extents.h - How many elements lie behind the top function's ports --===//

#ifndef RMSTRUCT_PLAN_EXTENTS_H
#define RMSTRUCT_PLAN_EXTENTS_H

#include "plan/Plan.h"

namespace rmstruct {

/// The wrapper copies whole ports, so it needs the extent of each that is used as an array. That
/// is known if the kernel may reach no further than it reaches in every call: a bound on the index
/// alone would let the wrapper read past a shorter array. Fills in those, and fails for any other
/// that the user has not given.
llvm::Error settleExtents(const Plan &P, TopFunction &Top, const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_EXTENTS_H
