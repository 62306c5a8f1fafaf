//===- Blocks.h - The heap blocks that hold the pieces of an array --------===//
//
// Each piece has a block of its own, and they are allocated all or not at all.
// But a program may replace `operator new`, also in another module, and would
// see further calls. There the pieces lie one after another in the one block
// that the program asks for.
//
// `realloc` cannot grow the pieces in place: it allocates, copies and frees, and
// needs the old size. An array that can reach it keeps that in a header in front
// of its first block.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_BLOCKS_H
#define RMSTRUCT_REWRITE_BLOCKS_H

#include "analysis/representation/View.h"

#include "llvm/IR/IRBuilder.h"

namespace rmstruct {

/// Arrays that are freed in one place agree on this.
struct BlockForm {
  bool HasHeader = false;
  bool IsOneBlock = false;
  /// The block is one record, whose last field has as many elements as there is room for.
  bool IsLengthened = false;
  int64_t Skew = 0;
};

/// Emits code at the builder's place. Sizes are those of the program, for the old layout.
class Blocks {
public:
  using Pointers = llvm::SmallVector<llvm::Value *, 4>;

  Blocks(llvm::IRBuilderBase &Builder, const View &Pieces, BlockForm Form);

  /// Does the work of the allocating call \p Old, before which the builder is. All pieces are null
  /// if there is no room.
  Pointers allocate(llvm::CallBase &Old);
  Pointers reallocate(llvm::CallBase &Old, llvm::ArrayRef<llvm::Value *> Before);
  /// Does the work of \p Old, which is `free` or one of its kin.
  void release(llvm::CallBase &Old, llvm::ArrayRef<llvm::Value *> Pieces);

private:
  llvm::Value *constant(int64_t Number) const;
  llvm::Value *step(llvm::Value *Pointer, int64_t Bytes);
  llvm::Value *product(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *sum(llvm::Value *Left, llvm::Value *Right);
  llvm::Value *requestOf(llvm::CallBase &Old);
  llvm::Value *countOf(llvm::Value *Size);
  llvm::Value *bytesOf(unsigned Lane, llvm::Value *Count);
  llvm::Value *sizeOfBlock(unsigned Block, llvm::Value *Size, llvm::Value *Count);
  llvm::Value *callAllocator(llvm::CallBase &Old, llvm::Value *Bytes);
  void freeBlocks(llvm::CallBase &Old, llvm::ArrayRef<llvm::Value *> Starts);
  Pointers nullIf(llvm::Value *Condition, Pointers Pieces);

  llvm::IRBuilderBase &Builder;
  const llvm::DataLayout &DL;
  const View &V;
  const BlockForm Form;
  /// What the size of the block counts: where the first is, and its size.
  int64_t FirstElement = 0;
  int64_t ElementSize;
  /// For each lane, the type that it has for each element; null for a part of the header.
  llvm::SmallVector<llvm::Type *, 8> Repeated;
  /// The lanes in the order of their pieces in memory.
  llvm::SmallVector<unsigned, 8> Order;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_BLOCKS_H
