//===- Emitted.h - Run the source that emit writes ------------------------===//

#ifndef RMSTRUCT_ORACLE_KERNEL_EMITTED_H
#define RMSTRUCT_ORACLE_KERNEL_EMITTED_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// Compiles the source that \p Alone holds, with UBSan's checks as traps, and makes the wrapper in
/// \p Full call it. \p Flags are the user's; stand-ins serve for the vendor's headers if they lead
/// to none. An error holds the compiler's messages.
llvm::Error replaceKernelBySource(llvm::Module &Full, const llvm::Module &Alone, bool IsVitis,
                                  llvm::ArrayRef<std::string> Flags);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_EMITTED_H
