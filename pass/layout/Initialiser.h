//===- Initialiser.h - Read a constant by offset, whatever its type -------===//

#ifndef RMSTRUCT_LAYOUT_INITIALISER_H
#define RMSTRUCT_LAYOUT_INITIALISER_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"

namespace rmstruct {

/// The smallest part of \p Whole that holds the range. \p At becomes the offset in that part.
llvm::Constant *innermost(llvm::Constant *Whole, uint64_t &At, uint64_t Size,
                          const llvm::DataLayout &DL);

/// Whether the \p Size bytes at \p At are known to be zero without looking at each.
bool isZeroRange(llvm::Constant *Whole, uint64_t At, uint64_t Size, const llvm::DataLayout &DL);

/// The bytes at \p At as a constant of \p Type, which holds no struct. Null if that would cut an
/// address. Undefined bytes read as zero, as they do in an object file.
llvm::Constant *readConstant(llvm::Constant *Whole, uint64_t At, llvm::Type *Type,
                             const llvm::DataLayout &DL);

/// Calls \p Visit for each scalar in \p Whole that is not plain data, with its offset.
void forEachAddress(llvm::Constant *Whole, const llvm::DataLayout &DL,
                    llvm::function_ref<void(llvm::Constant *, uint64_t)> Visit);

} // namespace rmstruct

#endif // RMSTRUCT_LAYOUT_INITIALISER_H
