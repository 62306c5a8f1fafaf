//===- Extents.h - How many elements lie behind the top function's ports --===//

#ifndef RMSTRUCT_PLAN_EXTENTS_H
#define RMSTRUCT_PLAN_EXTENTS_H

#include "plan/Plan.h"

namespace rmstruct {

class ReachFinder;

/// The wrapper copies whole ports, so it needs the size of each that is split. Where nobody has
/// stated an extent, it is the one that the code states and the kernel is proved to stay in,
/// or else the one object of a reference. Fails for a port that has none of these, and for a stated
/// extent whose element has no stated size.
llvm::Error settleExtents(const Plan &P, TopFunction &Top, const Options &Opts);

/// The extent that the code shows for \p Param, whose elements have \p Size bytes; else 0.
uint64_t provedExtent(ReachFinder &Reaches, llvm::Argument &Param, const PortUsage &Use,
                      int64_t Size);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_EXTENTS_H
