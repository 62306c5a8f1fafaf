//===- PortPadding.h - Padding of a port that may hold data ---------------===//

#ifndef RMSTRUCT_PLAN_PORTPADDING_H
#define RMSTRUCT_PLAN_PORTPADDING_H

#include "plan/Plan.h"

namespace rmstruct {

/// The cells of padding in which the kernel may leave something for its caller. Only the assignment
/// of a struct leaves none, and only debug info tells padding from members that the IR does not
/// name.
llvm::SmallVector<unsigned, 4> findWrittenPadding(const Plan &P);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTPADDING_H
