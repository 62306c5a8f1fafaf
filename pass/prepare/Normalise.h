//===- Normalise.h - Bring a function into the form the analysis reads ----===//
//
// Behaviour is unchanged. What is left in memory is what the analysis must follow.
//
//   define @f(ptr byval(%S) %s)         %s = alloca %S
//     %p = alloca ptr                   memcpy(%s, %s.byval, sizeof(%S))
//     store ptr %s, ptr %p              ; each load of %p is now %s
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PREPARE_NORMALISE_H
#define RMSTRUCT_PREPARE_NORMALISE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace rmstruct {

/// Registers, for each global object, a function that calls its destructor on it. In each function,
/// removes unreachable blocks, gives each `invoke` with a result a block of its own to return to,
/// makes `byval` copies explicit, scalarises aggregates, and promotes scalar stack slots along with
/// the temporaries through which clang coerces structs. Fails for a struct value that is too large.
/// Calls \p Done for each function that it has finished. A function that comes here twice looks
/// optimised the second time, and nothing is then assumed of its subscripts.
llvm::Error normalise(llvm::Module &M, llvm::function_ref<void(llvm::Function &)> Done);

/// Gives each `invoke` with a result a block of its own to return to.
void separateInvokeResults(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_PREPARE_NORMALISE_H
