//===- Loading.h - What a module needs of a JIT's linker ------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_LOADING_H
#define RMSTRUCT_ORACLE_RUN_LOADING_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// Clang counts on inlining an `always_inline` member of an `extern template`, so the C++ library
/// need not have it. This keeps such bodies in \p M, and returns whether there were any.
bool keepAlwaysInlineBodies(llvm::Module &M);

/// A JIT's \p Complaint, the same in every run: its list of missing symbols is sorted, and short.
std::string withSymbolsInOrder(llvm::StringRef Complaint);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_LOADING_H
