//===- HolderUse.h - Which pointers in memory an access touches -----------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_HOLDERUSE_H
#define RMSTRUCT_ANALYSIS_POINTSTO_HOLDERUSE_H

#include "analysis/pointsto/PointsTo.h"

namespace rmstruct {

struct HolderUse {
  llvm::SmallVector<NodeId, 2> Holders;
  /// Where in the accessed range the holders lie. It only serves for comparison.
  llvm::SmallVector<int64_t, 4> Placement;
  /// Some holder is touched in part, or at a place that is not known.
  bool IsIrregular = false;
  /// The range is exactly one pointer of some holder, wherever it lands.
  bool IsOnePointer = false;

  /// The range is outside the variable, so the access never has this target.
  bool IsImpossible = false;

  using Pairs = llvm::SmallVector<std::pair<NodeId, NodeId>, 2>;
  /// The holders that a copy between the two ranges joins; none unless it takes each pointer, of
  /// \p Word bytes, to a pointer.
  std::optional<Pairs> pairedWith(const HolderUse &Other, int64_t Word) const;
};

/// What \p A touches when the node of its address \p At points to \p T. A pointer has \p Word
/// bytes.
HolderUse holdersUsed(const Access &A, const Address &At, const Target &T, int64_t Word);

/// Whether \p A, which neither loads nor stores a pointer, can leave pointers in any form.
bool keepsPointers(const Access &A);

/// Whether the initialiser has something other than pointers and zeros in the leaf \p Part.
bool holdsNumbers(llvm::GlobalVariable &Global, const Shape &Whole, const Leaf &Part);

/// Whether the address that \p A takes from an initialiser is one word of a leaf of \p In, and
/// can be written as such.
bool canHoldAddress(const Object &In, const Access &A);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_HOLDERUSE_H
