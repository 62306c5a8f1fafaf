//===- Alone.h - Run what kernel-only writes ------------------------------===//

#ifndef RMSTRUCT_ORACLE_KERNEL_ALONE_H
#define RMSTRUCT_ORACLE_KERNEL_ALONE_H

#include "llvm/IR/Module.h"
#include "llvm/Support/Error.h"

namespace rmstruct {

/// Whether each `F.flat` of \p Alone has the same signature in \p Full.
bool hasSameKernels(const llvm::Module &Full, const llvm::Module &Alone);

/// Makes the wrapper in \p Full, the output without `kernel-only`, call the `F.flat` of \p Alone,
/// the output with it. The kernel keeps its own copy of each variable that it defines, as it would
/// in hardware. Fails if the two do not fit together.
llvm::Error replaceKernel(llvm::Module &Full, std::unique_ptr<llvm::Module> Alone);

/// Makes the wrapper in \p Full act as it does around a kernel without checks: it does not know
/// which elements the kernel has written, so all lose the bits that their ports lack. Returns
/// whether there are such ports.
bool ignoreChecksOfKernel(llvm::Module &Full);

/// A run leaves this file if it ends in a kernel that has been muted.
inline constexpr llvm::StringLiteral MutedOutputFile = "rm-struct.muted";

/// Discards what \p Program writes to its standard streams while `F.flat` runs.
void muteKernel(llvm::Module &Program);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_ALONE_H
