//===- Cleanup.cpp - Remove what the rewrite has made dead ----------------===//

#include "rewrite/Cleanup.h"

#include "support/LLVMCompat.h"
#include "support/PointerUses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool isOnlyCalledByItself(const Function &F) {
  return all_of(F.users(), [&](const User *U) {
    return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() == &F;
  });
}

/// SROA turns a copy into a load and a store only if it takes a whole value of whole bytes.
bool isCopiedAsBytes(AllocaInst &Slot) {
  const DataLayout &DL = Slot.getDataLayout();
  Type *Own = Slot.getAllocatedType();
  bool Found = false;
  forEachPlainUse(Slot, [&](Use &U) {
    if (const auto *Copy = dyn_cast<MemTransferInst>(U.getUser())) {
      const auto *Length = dyn_cast<ConstantInt>(Copy->getLength());
      Found |= !Length || !Length->equalsInt(DL.getTypeAllocSize(Own)) ||
               !DL.typeSizeEqualsStoreSize(Own);
    }
  });
  return Found;
}

} // namespace

void promoteTemporaries(Function &F, ArrayRef<AllocaInst *> Temporaries) {
  const auto Slots = to_vector<8>(make_filter_range(Temporaries, isAllocaPromotable));
  if (Slots.empty())
    return;
  DominatorTree Tree(F);
  PromoteMemToReg(Slots, Tree);
}

void removeDeadCode(Function &F) {
  SmallVector<Instruction *, 32> Unused;
  // A variable that the program itself never used is not the pass's to remove.
  for (Instruction &I : instructions(F))
    if (I.use_empty() && !isa<AllocaInst, StoreInst>(I) && !I.isTerminator() &&
        isInstructionTriviallyDead(&I))
      Unused.push_back(&I);
  // LLVM's utility for this keeps a value handle on each, which doubles the cost.
  while (!Unused.empty()) {
    Instruction *Gone = Unused.pop_back_val();
    if (Gone->isUsedByMetadata())
      salvageDebugInfo(*Gone);
    for (Use &Operand : Gone->operands()) {
      auto *Source = dyn_cast<Instruction>(Operand);
      Operand.set(nullptr);
      if (Source && Source->use_empty() && isInstructionTriviallyDead(Source))
        Unused.push_back(Source);
    }
    Gone->eraseFromParent();
  }
}

bool isInUse(GlobalVariable &Global) {
  if (any_of(Global.users(), IsaPred<Instruction>))
    return true;
  Global.removeDeadConstantUsers();
  return !Global.use_empty();
}

void removeIfUnused(Value &Piece) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Piece)) {
    if (!isInUse(*Global))
      Global->eraseFromParent();
  } else if (onlyUsedByLifetimeMarkers(&Piece)) {
    while (!Piece.use_empty())
      cast<Instruction>(Piece.user_back())->eraseFromParent();
    cast<Instruction>(Piece).eraseFromParent();
  }
}

void removeDuplicates(ArrayRef<Clone> Clones) {
  MapVector<Function *, SmallVector<WeakVH, 2>> Families;
  DenseMap<Function *, Function *> Founder;
  for (const Clone &C : Clones) {
    Function *First = lookupOr(Founder, C.Original, C.Original);
    Founder[C.Copy] = First;
    if (Families[First].empty())
      Families[First].emplace_back(First);
    Families[First].emplace_back(C.Copy);
  }
  // Callees were cloned later than their callers, and must be merged earlier.
  for (bool Changed = true; std::exchange(Changed, false);)
    for (auto &Family : reverse(make_second_range(Families)))
      for (auto [Index, Member] : enumerate(Family)) {
        auto *F = cast_or_null<Function>(Member);
        if (!F || !F->isDiscardableIfUnused())
          continue;
        GlobalNumberState Numbers;
        const auto *Twin = find_if(ArrayRef(Family).take_front(Index), [&](Value *Earlier) {
          return Earlier && FunctionComparator(cast<Function>(Earlier), F, &Numbers).compare() == 0;
        });
        if (Twin != &Member)
          F->replaceAllUsesWith(*Twin);
        if (!isOnlyCalledByItself(*F))
          continue;
        F->dropAllReferences();
        F->eraseFromParent();
        Changed = true;
      }
}

void shieldPaddedSlots(Module &M) {
  if (none_of(M, [](Function &F) {
        return F.isIntrinsic() && !F.use_empty() && isa<MemTransferInst>(F.user_back());
      }))
    return;
  const DataLayout &DL = M.getDataLayout();
  for (Function &F : make_filter_range(M, [](Function &F) { return !F.isDeclaration(); }))
    for (Instruction &I : F.getEntryBlock())
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        if (Type *Own = Slot->getAllocatedType();
            !Own->isScalableTy() && DL.getTypeStoreSize(Own) != DL.getTypeAllocSize(Own) &&
            isCopiedAsBytes(*Slot))
          Slot->setAllocatedType(ArrayType::get(Own, 1));
}

} // namespace rmstruct
