//===- ReadIR.h - Parse and verify one module -----------------------------===//

#ifndef RMSTRUCT_DRIVER_READIR_H
#define RMSTRUCT_DRIVER_READIR_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <memory>

namespace rmstruct {

/// Parses bitcode or text and verifies it. Errors begin with the buffer's name. Debug info that is
/// broken or of another version is dropped with a warning.
llvm::Expected<std::unique_ptr<llvm::Module>> parseModule(llvm::MemoryBufferRef Buffer,
                                                          llvm::LLVMContext &Context);

/// Does the same for the file \p Path, or stdin for "-".
llvm::Expected<std::unique_ptr<llvm::Module>> readModule(const llvm::Twine &Path,
                                                         llvm::LLVMContext &Context);

/// Both of the above end with this. Debug info that is invalid is removed, with a warning.
llvm::Error verifyInput(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_DRIVER_READIR_H
