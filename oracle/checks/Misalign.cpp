//===- Misalign.cpp - Give variables no more alignment than they declare --===//

#include "oracle/checks/Misalign.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {

/// No vector or cache line asks for more.
static constexpr uint64_t WidestAlignment = 64;

static StructType *behindPadding(Type *Content, Align Declared) {
  LLVMContext &Context = Content->getContext();
  return StructType::get(Context,
                         {ArrayType::get(Type::getInt8Ty(Context), Declared.value()), Content},
                         /*isPacked=*/true);
}

static void misalign(GlobalVariable &Old) {
  const Align Declared = Old.getPointerAlignment(Old.getDataLayout());
  if (Old.isDeclaration() || Old.hasSection() || Old.isThreadLocal() || Old.hasAppendingLinkage() ||
      Declared >= WidestAlignment)
    return;
  StructType *Padded = behindPadding(Old.getValueType(), Declared);
  Constant *Initial = ConstantStruct::get(
      Padded, {Constant::getNullValue(Padded->getElementType(0)), Old.getInitializer()});
  auto *New =
      new GlobalVariable(*Old.getParent(), Padded, Old.isConstant(), GlobalValue::InternalLinkage,
                         Initial, "", &Old, GlobalValue::NotThreadLocal, Old.getAddressSpace());
  New->setAlignment(Align(2 * Declared.value()));
  New->takeName(&Old);
  Old.replaceAllUsesWith(IRBuilder<>(Old.getContext()).CreateStructGEP(Padded, New, 1));
  Old.eraseFromParent();
}

static void misalign(AllocaInst &Slot) {
  const Align Declared = Slot.getAlign();
  if (Slot.isArrayAllocation() || Slot.getAllocatedType()->isScalableTy() || Slot.isSwiftError() ||
      Slot.isUsedWithInAlloca() || Declared >= WidestAlignment)
    return;
  Slot.setAllocatedType(behindPadding(Slot.getAllocatedType(), Declared));
  Slot.setAlignment(Align(2 * Declared.value()));
  Value *Content =
      IRBuilder<>(Slot.getNextNode()).CreateStructGEP(Slot.getAllocatedType(), &Slot, 1);
  Slot.replaceUsesWithIf(Content, [&](Use &U) {
    return U.getUser() != Content && !cast<Instruction>(U.getUser())->isLifetimeStartOrEnd();
  });
}

void misalignVariables(Module &M) {
  // These lists, and landing pads, must name a symbol itself.
  SmallVector<GlobalValue *> Listed;
  for (bool ForCompiler : {false, true})
    collectUsedGlobalVariables(M, Listed, ForCompiler);
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (!is_contained(Listed, &Global) && !Global.getName().starts_with("_ZT"))
      misalign(Global);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        misalign(*Slot);
}

void overalignVariables(Module &M) {
  auto Doubled = [](Align Declared) { return Align(2 * Declared.value()); };
  for (GlobalVariable &Global : M.globals())
    if (const Align Declared = Global.getPointerAlignment(M.getDataLayout());
        !Global.isDeclaration() && !Global.hasSection() && Declared < WidestAlignment)
      Global.setAlignment(Doubled(Declared));
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->getAlign() < WidestAlignment)
        Slot->setAlignment(Doubled(Slot->getAlign()));
}

} // namespace rmstruct
