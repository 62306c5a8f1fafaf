//===- Aliases.cpp - Use functions by their own names ---------------------===//

#include "prepare/Aliases.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace rmstruct {

void bypassAliases(Module &M, bool IsWholeProgram) {
  if (M.alias_empty())
    return;
  SmallVector<GlobalValue *, 4> Retained;
  collectUsedGlobalVariables(M, Retained, false);
  collectUsedGlobalVariables(M, Retained, true);
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    auto *Aliasee = dyn_cast<Function>(Alias.getAliasee());
    // No program can take the address of a constructor, and no library calls one by name.
    if (!Aliasee || Aliasee->isInterposable() || Alias.isInterposable() ||
        !Alias.hasGlobalUnnamedAddr() || !Alias.getName().starts_with("_ZN") ||
        is_contained(Retained, &Alias))
      continue;
    Alias.replaceAllUsesWith(Aliasee);
    if (Alias.hasLocalLinkage() || (IsWholeProgram && M.getModuleInlineAsm().empty()))
      Alias.eraseFromParent();
  }
}

} // namespace rmstruct
