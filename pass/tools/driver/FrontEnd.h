//===- FrontEnd.h - Compile source with clang as a library ----------------===//
//
// The result is what the clang program would write, and what only the syntax tree
// knows: the sizes of array parameters, where an array in a global decays, which
// copies are assignments, and the pragmas.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_DRIVER_FRONTEND_H
#define RMSTRUCT_DRIVER_FRONTEND_H

#include "driver/Input.h"

#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace rmstruct {

/// Runs the clang \p Command in this process, and returns the module instead of writing it. The
/// top function gets its declared sizes. A kernel alone is compiled with `__SYNTHESIS__`, unless
/// only that fails. An error holds clang's messages.
llvm::Expected<std::unique_ptr<llvm::Module>>
runFrontEnd(std::vector<std::string> Command, KernelOptions Kernel, llvm::LLVMContext &Context);

/// The bitcode that the clang program would write, with nothing added.
llvm::Expected<std::string> runPlainFrontEnd(std::vector<std::string> Command);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_FRONTEND_H
