//===- Padding.h - Which padding can reach an observer --------------------===//

#ifndef RMSTRUCT_ANALYSIS_PADDING_H
#define RMSTRUCT_ANALYSIS_PADDING_H

#include "analysis/Signatures.h"
#include "analysis/Usage.h"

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
LivePadding findLivePadding(Round &R, std::deque<Signature> &All, const llvm::Function *Top);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_PADDING_H
