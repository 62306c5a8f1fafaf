//===- VendorArithmetic.h - Give ap_int one operator for each operation ---===//
//
// `ap_private` is the model that simulates `ap_int` and `ap_fixed`. It divides
// magnitudes in four branches, and computes with wide numbers word by word on the
// heap. A synthesis tool never sees that. Each such member gets a body that gives
// the same result, on the same layout, with one instruction:
//
//   define @ap_private<13, true>::sdiv(%result, %this, %other)
//     store (sdiv i14 (load %this), (load %other)), %result
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_KERNEL_VENDORARITHMETIC_H
#define RMSTRUCT_KERNEL_VENDORARITHMETIC_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// Does nothing unless \p F is such a member.
void replaceVendorArithmetic(llvm::Function &F);

/// Gives `ap_uint<80>("0x1234")` in \p F its value, which the model would get from `sscanf`.
void foldVendorLiterals(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_KERNEL_VENDORARITHMETIC_H
