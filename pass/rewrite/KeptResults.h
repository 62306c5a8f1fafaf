//===- KeptResults.h - Tuples that functions of a fixed signature return --===//
//
// A result that other modules can see comes back in the registers that it did.
//
//   declare %struct.ldiv_t @ldiv(...)   declare {i64, i64} @ldiv(...)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_KEPTRESULTS_H
#define RMSTRUCT_REWRITE_KEPTRESULTS_H

#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class CallBase;
class Module;
} // namespace llvm

namespace rmstruct {

/// A function that is variadic, or called through a pointer that the plan lost, still returns a
/// tuple. In a \p WholeProgram, all of those and all indirect calls change to an array together.
/// Elsewhere only a named type changes, to the unnamed one that the same registers hold.
/// \p Calls are all whose result is a struct.
void retypeKeptResults(llvm::Module &M, llvm::ArrayRef<llvm::CallBase *> Calls, bool WholeProgram);

/// Whether that would change a function that the whole program \p M defines.
bool hasResultToRetype(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_KEPTRESULTS_H
