//===- PlainForm.h - Leave only operations that C has, and no poison ------===//
//
// IR may compute poison that it never uses; C may not. So each operation gets a
// value for all operands, which refines it, and from then on whatever an analysis
// says of a value holds for the C expression too:
//
//   %s = add nsw i32 %a, %b           %s = add i32 %a, %b
//   %t = shl i32 %s, %n         ->    %m = and i32 %n, 31
//   %u = freeze i32 %t                %t = shl i32 %s, %m
//
// Only subscripts and the steps of counters keep `nsw`, where an overflow is undefined
// in the IR as well.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_PLAINFORM_H
#define RMSTRUCT_EMIT_PLAINFORM_H

#include "llvm/IR/Module.h"

namespace rmstruct {

/// What it cannot lower stays, for the writer of expressions to refuse.
void makePlain(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_PLAINFORM_H
