//===- Temporaries.h - The slots through which clang coerces a struct -----===//
//
// Clang passes a struct in registers by copying it into a slot of the registers'
// type. The same bytes are read and written without the slot, and the wide access is
// then cut against the struct's own fields.
//
//   memcpy(%coerce, %s, 7)              %v = load i56, ptr %s
//   %v = load i56, ptr %coerce
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_TEMPORARIES_H
#define RMSTRUCT_PREPARE_TEMPORARIES_H

#include "llvm/IR/Instructions.h"

namespace rmstruct {

/// If \p Slot is such a temporary, leaves slots of scalars in its place, which can be promoted.
void forwardTemporary(llvm::AllocaInst &Slot);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_TEMPORARIES_H
