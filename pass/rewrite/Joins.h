//===- Joins.h - Wide values that only pass their fields on ---------------===//
//
// Most coerced structs go from memory straight into a port, or back. `Bits`
// would fold their joins away, but it is cheaper not to make them.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_JOINS_H
#define RMSTRUCT_REWRITE_JOINS_H

#include "rewrite/Bits.h"
#include "rewrite/Draft.h"

namespace rmstruct {

class Joins : DraftWriter {
public:
  explicit Joins(Draft &Code) : DraftWriter(Code), Wide(Builder, DL) {}

  /// Several \p Parts are either parameters, or loads in the order of their making.
  void defineInParts(llvm::Value *Old, llvm::ArrayRef<Placed> Parts);
  bool isInParts(llvm::Value *Old) const { return Unjoined.contains(Old); }
  llvm::Value *partOf(llvm::Value *Whole, unsigned Position, llvm::Type *Part);
  void joinWhereNeeded(llvm::Function &F);

  Bits Wide;

private:
  llvm::MapVector<llvm::Value *, llvm::ArrayRef<Placed>> Unjoined;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_JOINS_H
