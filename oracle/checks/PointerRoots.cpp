//===- PointerRoots.cpp - The one object that a pointer must come from ----===//

#include "oracle/checks/PointerRoots.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct {

static constexpr unsigned MaxSteps = 32;

AllocaInst *PointerRoots::slotOf(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  auto *Slot = Load ? dyn_cast<AllocaInst>(Load->getOperand(0)) : nullptr;
  if (!Slot || !Slot->getAllocatedType()->isPointerTy())
    return nullptr;
  auto [Entry, IsNew] = IsPlain.try_emplace(Slot);
  if (IsNew)
    Entry->second = isAllocaPromotable(Slot);
  return Entry->second ? Slot : nullptr;
}

Value *PointerRoots::of(Value *Pointer) {
  if (!Pointer->getType()->isPointerTy())
    return nullptr;
  const AllocaInst *First = slotOf(getUnderlyingObject(Pointer, MaxSteps));
  if (auto Known = BySlot.find(First); Known != BySlot.end())
    return Known->second;

  SmallSetVector<const Value *, 4> Roots;
  SmallPtrSet<const AllocaInst *, 4> Opened;
  for (SmallVector<const Value *> Work = {Pointer}; !Work.empty() && Roots.size() < 2;) {
    SmallVector<const Value *> Objects;
    getUnderlyingObjects(Work.pop_back_val(), Objects, nullptr, MaxSteps);
    for (const Value *Object : Objects) {
      const AllocaInst *Slot = slotOf(Object);
      if (!Slot && !isa<ConstantData>(Object))
        Roots.insert(Object);
      if (Slot && Opened.insert(Slot).second)
        for (const User *U : Slot->users())
          if (const auto *Store = dyn_cast<StoreInst>(U))
            Work.push_back(Store->getValueOperand());
    }
  }
  Value *Root = Roots.size() == 1 ? const_cast<Value *>(Roots.front()) : nullptr;
  if (First)
    BySlot[First] = Root;
  return Root;
}

} // namespace rmstruct
