//===- Subscripts.h - Which subscripts are still the source's -------------===//
//
// An optimiser may let `s->b[k]` stand for `(char *)s + 16 + k` too, since the
// two are equal. C's rule belongs to the one use, and not to the address.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_SUBSCRIPTS_H
#define RMSTRUCT_PREPARE_SUBSCRIPTS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace rmstruct {

/// Marks \p GEP if it has the form of a subscript, but may have been merged with another address.
/// Must come before stack slots are promoted, which gives an address several uses too.
void markIfMerged(llvm::GetElementPtrInst &GEP);
void unmark(llvm::GetElementPtrInst &GEP);

/// Whether C's rule for arrays holds for all that is done with the subscripts of \p GEP.
bool isAsWritten(const llvm::GEPOperator &GEP);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_SUBSCRIPTS_H
