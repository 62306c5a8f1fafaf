//===- Bits.h - Join fields into wide values, and cut them out again ------===//
//
// Joins and cuts are first written naively. `fold` then follows each use back
// through shifts, masks and casts, so that a join survives only if something
// needs the whole:
//
//   %v = or (zext %lo), (shl (zext %hi), 8)
//   %x = trunc (lshr %v, 8)                      becomes      %hi
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_BITS_H
#define RMSTRUCT_REWRITE_BITS_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueHandle.h"

namespace rmstruct {

/// A value, and the position of its lowest bit in a wider one.
struct Placed {
  llvm::Value *Part;
  unsigned Position;
};

class Bits {
public:
  Bits(llvm::IRBuilderBase &Builder, const llvm::DataLayout &DL) : Builder(Builder), DL(DL) {}

  /// A value of \p Whole that is zero between \p Parts.
  llvm::Value *join(llvm::ArrayRef<Placed> Parts, llvm::Type *Whole);
  /// The bits of \p Whole from \p Position on, as \p Part.
  llvm::Value *cut(llvm::Value *Whole, unsigned Position, llvm::Type *Part);
  /// Folds what was made since the last call. Leaves dead code behind.
  void fold();

private:
  struct Segment;
  using Segments = llvm::SmallVector<Segment, 4>;

  unsigned widthOf(llvm::Type *T) const { return DL.getTypeSizeInBits(T); }
  std::optional<unsigned> laneAt(llvm::Type *Vector, unsigned Position, unsigned Width) const;
  unsigned positionOfLane(llvm::Type *Vector, uint64_t Lane) const;
  llvm::Value *convert(llvm::Value *V, llvm::Type *To);
  llvm::Value *assemble(llvm::ArrayRef<Placed> Parts, llvm::Type *Whole);
  llvm::Value *slice(llvm::Value *Whole, unsigned Position, llvm::Type *Part);
  llvm::Value *build(llvm::Value *V, unsigned From, llvm::Type *Part, unsigned Depth);
  void trace(llvm::Value *V, int64_t From, int64_t To, int64_t Shift, unsigned Depth,
             Segments &Out);
  bool traceThrough(llvm::Instruction &I, int64_t From, int64_t To, int64_t Shift, unsigned Depth,
                    Segments &Out);
  bool traceLogic(llvm::Instruction &I, int64_t From, int64_t To, int64_t Shift, unsigned Depth,
                  Segments &Out);
  llvm::Value *simplify(llvm::Instruction &I);

  llvm::IRBuilderBase &Builder;
  const llvm::DataLayout &DL;
  std::vector<llvm::WeakTrackingVH> Joins;
  std::vector<llvm::WeakTrackingVH> Cuts;
  /// The freezes that keep an unset field from spoiling its neighbours. One field needs none.
  llvm::DenseMap<llvm::Value *, llvm::WeakVH> OwnFreezes;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_BITS_H
