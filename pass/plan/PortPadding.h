//===- PortPadding.h - Padding of a port that may hold data ---------------===//

#ifndef RMSTRUCT_PLAN_PORTPADDING_H
#define RMSTRUCT_PLAN_PORTPADDING_H

#include "plan/Plan.h"

namespace rmstruct {

/// Without debug info, the kernel's caller may have members where a port seems to have padding.
/// Returns the cells of such padding that the kernel writes.
llvm::SmallVector<unsigned, 4> findDoubtfulPadding(const Plan &P);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTPADDING_H
