//===- Reach.h - The symbols that a symbol refers to ----------------------===//

#ifndef RMSTRUCT_SUPPORT_REACH_H
#define RMSTRUCT_SUPPORT_REACH_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/GlobalValue.h"

namespace rmstruct {

using SymbolSet = llvm::SetVector<llvm::GlobalValue *>;

/// \p Roots, and the functions and globals that they refer to at any depth. It looks only into
/// those that \p Enters accepts.
SymbolSet symbolsReachedFrom(llvm::ArrayRef<llvm::GlobalValue *> Roots,
                             llvm::function_ref<bool(const llvm::GlobalValue &)> Enters = nullptr);

inline SymbolSet symbolsReachedFrom(llvm::GlobalValue &Root) { return symbolsReachedFrom({&Root}); }

/// Erases all symbols but \p Kept, which refer to no others.
void keepOnlySymbols(llvm::Module &M, const SymbolSet &Kept);

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_REACH_H
