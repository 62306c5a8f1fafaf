//===- Usage.h - Try every access and flow, and see which leaves it needs -===//

#ifndef RMSTRUCT_ANALYSIS_LIVENESS_USAGE_H
#define RMSTRUCT_ANALYSIS_LIVENESS_USAGE_H

#include "analysis/representation/View.h"

namespace rmstruct {

/// Marks the cells that are used, and adds a conflict for whatever the rewrite could not do.
/// Leaves out the nodes that are \p Unfit, since their views have a conflict already.
void checkUsage(Round &R, const llvm::Function *Top, const llvm::BitVector &Unfit);

/// Whether the two ranges of a copy may overlap in part.
bool mayOverlap(const Round &R, const Access &Copy);

/// The leaf whose lane stands for a pointer in comparisons.
unsigned keyLeafOf(const View &V);

/// Gives each view its lanes, once it is known which cells are \p Live.
void assignLanes(Round &R, llvm::function_ref<bool(unsigned Cell)> Live);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_LIVENESS_USAGE_H
