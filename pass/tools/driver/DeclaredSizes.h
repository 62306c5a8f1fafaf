//===- DeclaredSizes.h - Ask clang for the sizes of array parameters ------===//

#ifndef RMSTRUCT_DRIVER_DECLAREDSIZES_H
#define RMSTRUCT_DRIVER_DECLAREDSIZES_H

#include "llvm/IR/Function.h"

#include <string>

namespace rmstruct {

/// Runs clang's front end on the source with more flags. Returns its output; nothing if it fails.
using FrontEnd = llvm::function_ref<std::string(llvm::ArrayRef<llvm::StringRef> Flags)>;

/// Notes on \p F, which has debug info, the sizes that its parameters are declared with.
void noteDeclaredSizes(llvm::Function &F, FrontEnd RunClang);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_DECLAREDSIZES_H
