//===- Successor.h - A function of a new type in the place of an old one --===//

#ifndef RMSTRUCT_SUPPORT_SUCCESSOR_H
#define RMSTRUCT_SUPPORT_SUCCESSOR_H

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// A function of \p Type with the place, name, attributes and metadata of \p Old, but no body yet.
inline llvm::Function *makeSuccessor(llvm::Function &Old, llvm::FunctionType *Type) {
  llvm::Function *New = llvm::Function::Create(Type, Old.getLinkage(), Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  Old.clearMetadata();
  return New;
}

/// Tells debuggers, and later runs of the pass, that \p F is not called as its source says.
inline void markSignatureChanged(llvm::Function &F) {
  if (llvm::DISubprogram *Source = F.getSubprogram(); Source && Source->getType())
    Source->replaceType(llvm::MDNode::replaceWithPermanent(
        Source->getType()->cloneWithCC(llvm::dwarf::DW_CC_nocall)));
}

/// The linker would take a comdat that lacks \p Symbol for the whole one, so that is dissolved.
inline void internalise(llvm::GlobalObject &Symbol) {
  Symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (const llvm::Comdat *Group = Symbol.getComdat())
    for (llvm::GlobalObject *Member : llvm::to_vector(Group->getUsers()))
      Member->setComdat(nullptr);
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_SUCCESSOR_H
