//===- Copies.cpp - Internal copies of functions --------------------------===//

#include "prepare/Copies.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {

bool canClone(const Function &F) {
  return !F.isDeclaration() && !F.isInterposable() && !F.hasFnAttribute(Attribute::Naked) &&
         !F.isVarArg() && none_of(F, [](const BasicBlock &B) { return B.hasAddressTaken(); });
}

Function *cloneAsInternal(Function &F, const Twine &Suffix) {
  ValueToValueMapTy Map;
  Function *Copy = CloneFunction(&F, Map);
  Copy->setName(F.getName() + Suffix);
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  return Copy;
}

} // namespace rmstruct
