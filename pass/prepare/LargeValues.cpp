//===- LargeValues.cpp - Keep large aggregate values in memory ------------===//

#include "prepare/LargeValues.h"

#include "prepare/Aggregates.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Up to this size a value may be one that an ABI passes in registers.
constexpr uint64_t MaxBytesAsValue = 64;

bool isLarge(Type *T, const DataLayout &DL) {
  return T->isAggregateType() && T->isSized() && !T->isScalableTy() &&
         DL.getTypeStoreSize(T) > MaxBytesAsValue;
}

void storeFrom(StoreInst &Store, Value *Source, Align SourceAlign, bool IsVolatile) {
  const uint64_t Size = Store.getDataLayout().getTypeStoreSize(Store.getValueOperand()->getType());
  IRBuilder<> Builder(&Store);
  Builder.CreateMemMove(Store.getPointerOperand(), Store.getAlign(), Source, SourceAlign, Size,
                        IsVolatile || Store.isVolatile());
  Store.eraseFromParent();
}

void storeConstant(StoreInst &Store, Constant &Stored) {
  if (Stored.isNullValue() || isa<UndefValue>(Stored)) {
    IRBuilder<> Builder(&Store);
    Builder.CreateMemSet(Store.getPointerOperand(), Builder.getInt8(0),
                         Store.getDataLayout().getTypeStoreSize(Stored.getType()), Store.getAlign(),
                         Store.isVolatile());
    Store.eraseFromParent();
  } else if (!Stored.isThreadDependent()) {
    auto *Source = new GlobalVariable(*Store.getModule(), Stored.getType(), /*isConstant=*/true,
                                      GlobalValue::PrivateLinkage, &Stored,
                                      "__const." + Store.getFunction()->getName());
    storeFrom(Store, Source, Align(1), false);
  }
}

/// The value lives in a stack slot of its own, unless it is stored again at once.
void forwardLoad(LoadInst &Load) {
  auto IsStoreOrScalar = [](User *U) {
    return isa<StoreInst>(U) || (isa<ExtractValueInst>(U) && !U->getType()->isAggregateType());
  };
  if (!all_of(Load.users(), IsStoreOrScalar))
    return;
  if (Load.hasOneUse() && Load.user_back() == Load.getNextNode() &&
      isa<StoreInst>(Load.user_back())) {
    storeFrom(*cast<StoreInst>(Load.user_back()), Load.getPointerOperand(), Load.getAlign(),
              Load.isVolatile());
    Load.eraseFromParent();
    return;
  }
  IRBuilder<> Builder(&*Load.getFunction()->getEntryBlock().begin());
  AllocaInst *Slot = Builder.CreateAlloca(Load.getType());
  Slot->takeName(&Load);
  Builder.SetInsertPoint(&Load);
  Builder.CreateMemCpy(Slot, Slot->getAlign(), Load.getPointerOperand(), Load.getAlign(),
                       Load.getDataLayout().getTypeStoreSize(Load.getType()), Load.isVolatile());
  for (User *U : make_early_inc_range(Load.users())) {
    auto *Extract = dyn_cast<ExtractValueInst>(U);
    if (!Extract) {
      storeFrom(*cast<StoreInst>(U), Slot, Slot->getAlign(), false);
      continue;
    }
    Builder.SetInsertPoint(Extract);
    SmallVector<Value *, 4> Indices = {Builder.getInt32(0)};
    for (unsigned Index : Extract->indices())
      Indices.push_back(Builder.getInt32(Index));
    Extract->replaceAllUsesWith(Builder.CreateAlignedLoad(
        Extract->getType(), Builder.CreateGEP(Load.getType(), Slot, Indices), Align(1)));
    Extract->eraseFromParent();
  }
  Load.eraseFromParent();
}

bool isTooLarge(Type *T) { return holdsStruct(T) && !isSmallAggregate(T); }

} // namespace

Error keepLargeValuesInMemory(Function &F) {
  SmallVector<WeakVH, 4> Accesses;
  SmallVector<WeakVH, 4> TooLarge;
  for (Instruction &I : instructions(F)) {
    if (isa<LoadInst, StoreInst>(I) && isLarge(getLoadStoreType(&I), F.getDataLayout()))
      Accesses.emplace_back(&I);
    if (isTooLarge(I.getType()) ||
        any_of(I.operands(), [](Value *Op) { return isTooLarge(Op->getType()); }))
      TooLarge.emplace_back(&I);
  }
  for (Value *Access : Accesses) {
    auto *Store = dyn_cast_or_null<StoreInst>(Access);
    if (auto *Load = dyn_cast_or_null<LoadInst>(Access))
      forwardLoad(*Load);
    else if (auto *Stored = Store ? dyn_cast<Constant>(Store->getValueOperand()) : nullptr)
      storeConstant(*Store, *Stored);
  }
  if (any_of(F.getFunctionType()->subtypes(), isTooLarge) ||
      any_of(TooLarge, [](Value *Left) { return Left; }))
    return createStringError("function '" + F.getName() + "' has a struct value of more than " +
                             Twine(MaxElements) + " scalars; keep it in memory instead");
  return Error::success();
}

} // namespace rmstruct
