//===- Idioms.h - Say with one operator what a library says with several --===//
//
// The vendors' integer classes cut a value with two shifts, often again and again,
// and have only `<` and `==`:
//
//   ashr (shl %x, 23), 23                  ->    sext (trunc %x to i9)
//   select (%a < %b), false, (%a != %b)    ->    %a > %b
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_IDIOMS_H
#define RMSTRUCT_EMIT_IDIOMS_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// \p F has no poison, and gets none. What is replaced stays, without uses.
void shortenIdioms(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_IDIOMS_H
