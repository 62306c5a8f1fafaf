//===- PortPadding.h - Padding of a port that may hold data ---------------===//

#ifndef RMSTRUCT_LIVENESS_PORTPADDING_H
#define RMSTRUCT_LIVENESS_PORTPADDING_H

#include "prepare/TopFunction.h"
#include "representation/View.h"

namespace rmstruct {

/// Without debug info, the kernel's caller may have members where a port seems to have padding.
/// Returns the cells of such padding that the kernel writes.
llvm::SmallVector<unsigned, 4> findDoubtfulPadding(const Round &R, const TopFunction &Top);

} // namespace rmstruct

#endif // RMSTRUCT_LIVENESS_PORTPADDING_H
