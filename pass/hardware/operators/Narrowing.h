//===- Narrowing.h - Make each operator as narrow as its values -----------===//
//
// Each bit that a user looks at keeps its value:
//
//   %a = sext i12 %x to i64                  %a = sext i12 %x to i24
//   %p = mul i64 %a, %a                      %p = sext (mul i24 %a, %a) to i64
//
// The sums that count loops and form subscripts stay as the source wrote them, since
// tools recognise loops and array accesses by those.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_OPERATORS_NARROWING_H
#define RMSTRUCT_HARDWARE_OPERATORS_NARROWING_H

#include "support/Passes.h"

namespace rmstruct {

/// Source computes in 32 or 64 bits at least, so there any less would only add masks.
void narrowOperators(FunctionPasses &Passes, llvm::Function &F, bool IsForSource);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_OPERATORS_NARROWING_H
