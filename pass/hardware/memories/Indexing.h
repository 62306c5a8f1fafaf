//===- Indexing.h - Turn an offset into a subscript for each dimension ----===//
//
// The subscripts reach the byte that the offset did. Only a sum that may leave its
// row is divided, and `operators/Divisions` makes a product of that:
//
//   @rows + 400 * %r + 4 * %c                 getelementptr [3 x [100 x i32]], @rows, 0, %r, %c
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_MEMORIES_INDEXING_H
#define RMSTRUCT_HARDWARE_MEMORIES_INDEXING_H

#include "analysis/graph/LoopFacts.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// Unlike `std::abs`, it is defined for the least number, which a GEP may hold.
inline uint64_t magnitudeOf(int64_t Number) {
  return Number < 0 ? -static_cast<uint64_t>(Number) : Number;
}

/// A constant plus multiples of integers, each of which counts as signed.
struct LinearSum {
  int64_t Constant = 0;
  llvm::SmallMapVector<llvm::Value *, int64_t, 4> Terms;

  /// Looks through sums and products of the width of an index if \p IsTakenApart.
  void add(llvm::Value *Term, int64_t Factor, llvm::Type *Index, bool IsTakenApart,
           unsigned Depth = 0);
  /// The greatest known divisor; 0 if the sum is zero.
  uint64_t divisor() const;
  /// The sum over \p Divisor, which divides each factor and the constant.
  llvm::Value *emit(llvm::IRBuilderBase &Builder, llvm::Type *Index, uint64_t Divisor = 1) const;
};

/// A pointer as so many bytes from one that is no GEP.
struct BytePlace {
  llvm::Value *Root;
  LinearSum Bytes;
  /// The terms that are subscripts of an array, with its length.
  llvm::SmallMapVector<llvm::Value *, uint64_t, 2> Lengths = {};
};

BytePlace bytePlaceOf(llvm::Value *Pointer, const llvm::DataLayout &DL);

class Subscripter {
public:
  /// The control flow of \p F must not change while this lives. \p FlatIndices count elements
  /// without regard to rows. With \p TrustsSubscripts, a subscript of the source is taken to be in
  /// range.
  Subscripter(llvm::Function &F, const llvm::SmallPtrSetImpl<llvm::Value *> &FlatIndices,
              bool TrustsSubscripts);

  /// The subscripts of the element that is number \p Flat in an array of \p Dimensions. The last
  /// \p NumExact of them are in range for certain. Any other may leave its row if the source's
  /// does. \p Flat is a part of \p Whole.
  llvm::SmallVector<llvm::Value *, 4> split(llvm::IRBuilderBase &Builder, llvm::Type *Index,
                                            LinearSum Flat, llvm::ArrayRef<uint64_t> Dimensions,
                                            size_t NumExact = 0, const BytePlace *Whole = nullptr);
  /// Whether \p Sum is at least 0 and less than \p Limit at \p At.
  bool isBelow(const LinearSum &Sum, uint64_t Limit, llvm::Type *Index, llvm::Instruction &At);

private:
  llvm::Value *emitBounded(llvm::IRBuilderBase &Builder, llvm::Type *Index, const LinearSum &Flat,
                           llvm::ArrayRef<uint64_t> Dimensions);

  llvm::Function &F;
  const llvm::SmallPtrSetImpl<llvm::Value *> &FlatIndices;
  const bool TrustsSubscripts;
  std::optional<LoopFacts> Facts;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_MEMORIES_INDEXING_H
