//===- Subscripts.h - Which subscripts are still the source's -------------===//
//
// An optimiser may let `s->b[k]` stand for `(char *)s + 16 + k` too, since the
// two are equal. C's rule belongs to the one use, and not to the address. So a
// GEP counts as a subscript or a decay only in a function that shows that it was
// not optimised. The address of a member never does.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_SUBSCRIPTS_H
#define RMSTRUCT_PREPARE_SUBSCRIPTS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"

namespace rmstruct {

/// Settles what `isAsWritten` says in \p F. Must come once, and before stack slots are promoted,
/// since they are the evidence.
void judgeSubscripts(llvm::Function &F);
/// Removes what `judgeSubscripts` has noted on \p GEP.
void unmark(llvm::GetElementPtrInst &GEP);

/// Whether C's rule for arrays holds for all that is done with the subscripts of \p GEP.
bool isAsWritten(const llvm::GEPOperator &GEP);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_SUBSCRIPTS_H
