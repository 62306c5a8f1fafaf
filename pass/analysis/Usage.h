//===- Usage.h - Try every access and flow, and see which leaves it needs -===//

#ifndef RMSTRUCT_ANALYSIS_USAGE_H
#define RMSTRUCT_ANALYSIS_USAGE_H

#include "analysis/View.h"

namespace rmstruct {

/// Bytes of a loaded or stored value that belong to a padding cell.
struct PaddingPart {
  llvm::Instruction *Access;
  unsigned Cell;
  int64_t Offset;
  int64_t Size;
};

/// All that decides whether a padding cell matters.
struct PaddingFacts {
  /// Cells that stand for the same memory.
  std::vector<std::pair<unsigned, unsigned>> Same;
  /// The first cell is copied to the second.
  std::vector<std::pair<unsigned, unsigned>> Copies;
  std::vector<PaddingPart> Parts;
  std::vector<unsigned> Observed;
};

/// Marks the cells that are used, and adds a conflict for whatever the rewrite could not do.
/// Leaves out the nodes that are \p Unfit, since their views have a conflict already.
PaddingFacts checkUsage(Round &R, const llvm::Function *Top, const llvm::BitVector &Unfit);

/// Whether the two ranges of a copy may overlap in part.
bool mayOverlap(const Round &R, const Access &Copy);

/// The leaf whose lane stands for a pointer in comparisons.
unsigned keyLeafOf(const View &V);

/// Gives each view its lanes, once it is known which cells are \p Live.
void assignLanes(Round &R, llvm::function_ref<bool(unsigned Cell)> Live);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_USAGE_H
