//===- Padding.h - Which padding can reach an observer --------------------===//

#ifndef RMSTRUCT_ANALYSIS_LIVENESS_PADDING_H
#define RMSTRUCT_ANALYSIS_LIVENESS_PADDING_H

#include "analysis/interface/Signatures.h"
#include "analysis/liveness/Usage.h"
#include "kernel/TopFunction.h"

#include "llvm/ADT/BitVector.h"

namespace rmstruct {

struct LivePadding {
  /// The cells that need a piece.
  llvm::BitVector Cells;
  /// Instructions whose flags may no longer hold once dead padding reads as zero.
  llvm::SmallVector<llvm::Instruction *, 0> Flagged;
};

/// Follows the bits of padding through copies, wide values and ports. Adds a field to each cut
/// port for the bits between its fields that matter.
LivePadding findLivePadding(Round &R, std::deque<Signature> &All, const TopFunction &Top);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_LIVENESS_PADDING_H
