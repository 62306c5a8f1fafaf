//===- Alone.cpp - Run what kernel-only writes ----------------------------===//

#include "oracle/kernel/Alone.h"

#include "driver/Input.h"
#include "oracle/Bench.h"
#include "support/Stop.h"

using namespace llvm;

namespace rmstruct {

/// Whether \p Own takes the place of \p Twin. A second copy of a constant or a function would
/// differ in nothing but its address, which a program may compare.
static bool isOneWith(const GlobalObject &Own, const GlobalObject &Twin) {
  if (Own.getValueType() != Twin.getValueType())
    return false;
  if (const auto *F = dyn_cast<Function>(&Own))
    return isFlatKernel(*F) || F->hasAddressTaken();
  const auto *Variable = dyn_cast<GlobalVariable>(&Twin);
  // The text of an annotation is not emitted, so it has no address.
  return Variable && Variable->isConstant() && Variable->getSection() != "llvm.metadata";
}

Error replaceKernel(Module &Full, std::unique_ptr<Module> Alone) {
  for (const Function &Flat : make_filter_range(*Alone, isFlatKernel))
    if (const Function *Checked = Full.getFunction(Flat.getName());
        !Checked || Checked->getFunctionType() != Flat.getFunctionType())
      return createStringError("kernel-only changes the signature of '" + Flat.getName() + "'");

  for (GlobalObject &Own : Alone->global_objects()) {
    Own.setComdat(nullptr);
    auto *Twin = dyn_cast_or_null<GlobalObject>(Full.getNamedValue(Own.getName()));
    if (Own.hasAppendingLinkage() || (Own.isDeclaration() && !Twin))
      continue;
    if (!Own.isDeclaration() && (!Twin || !isOneWith(Own, *Twin))) {
      Own.setLinkage(GlobalValue::InternalLinkage);
      continue;
    }
    // The linker takes the kernel's definition if there is one, and else that of the simulation.
    if (!Own.isDeclaration())
      Own.setLinkage(GlobalValue::ExternalLinkage);
    if (!Twin->isDeclaration() && (Twin->hasLocalLinkage() || !Own.isDeclaration()))
      Twin->setLinkage(GlobalValue::WeakAnyLinkage);
  }
  for (GlobalAlias &Alias : Alone->aliases())
    Alias.setLinkage(GlobalValue::InternalLinkage);
  return linkInto(Full, std::move(Alone));
}

bool ignoreChecksOfKernel(Module &Full) {
  bool Found = false;
  for (Function &F : Full)
    if (F.getName().starts_with((RuntimePrefix + "entered").str()))
      for (User *Call : F.users()) {
        Call->replaceAllUsesWith(ConstantInt::getFalse(Full.getContext()));
        Found = true;
      }
  return Found;
}

} // namespace rmstruct
