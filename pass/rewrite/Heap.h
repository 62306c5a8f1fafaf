//===- Heap.h - Allocation and release of split arrays --------------------===//
//
// The pieces of a block exist together or not at all, and are freed together.
//
//   %p = malloc(8 * %n)                 %p.x = malloc(4 * %n), %p.y = malloc(4 * %n)
//   free(%p)                            free(%p.x), free(%p.y)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_HEAP_H
#define RMSTRUCT_REWRITE_HEAP_H

#include "rewrite/Blocks.h"
#include "rewrite/Draft.h"

namespace rmstruct {

class HeapRewriter : DraftWriter {
public:
  explicit HeapRewriter(Draft &Code) : DraftWriter(Code) { findBlockForms(); }

  void rewriteAllocation(const Object &Own);
  void rewriteRelease(const Access &A);

private:
  void findBlockForms();
  void defineAllocation(llvm::CallBase &Old, const View &V, ValuesRef Pieces);

  llvm::DenseMap<const Object *, BlockForm> BlockForms;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_HEAP_H
