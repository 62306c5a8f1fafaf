//===- Divisions.h - Leave no division that the source does not have ------===//
//
// The rewrite and the subscripts divide by sizes of elements and rows. Those are
// constants, so a shift or a product by the reciprocal gives the same number:
//
//   %row = udiv i64 %flat, 100          %row = lshr (mul %flat, 656), 16     ; %flat < 512
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_OPERATORS_DIVISIONS_H
#define RMSTRUCT_HARDWARE_OPERATORS_DIVISIONS_H

#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

/// Marks the divisions that \p F has now as the source's. One that loses its mark may be replaced,
/// which is right too.
void markOwnDivisions(llvm::Function &F);
void unmarkDivisions(llvm::Module &M);

/// If \p Division is by a constant and has no mark, gives its users the same value without one.
bool replaceAddedDivision(llvm::BinaryOperator &Division, const llvm::ConstantRange &Dividend);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_OPERATORS_DIVISIONS_H
