//===- Unplanned.h - What the report says beyond the decisions of the plan ===//

#ifndef RMSTRUCT_REPORT_UNPLANNED_H
#define RMSTRUCT_REPORT_UNPLANNED_H

#include "graph/StructUses.h"
#include "plan/Plan.h"

namespace rmstruct {

/// The memory that is used as a struct but is no variable of \p P, and so keeps its layout.
std::deque<Variable> findUnfollowedStructs(const Plan &P, StructUses Uses);

/// The variables in which some pointer is known to stay in its array only by C's rule.
llvm::DenseSet<const Variable *> findAssuming(Plan &P);

} // namespace rmstruct

#endif // RMSTRUCT_REPORT_UNPLANNED_H
