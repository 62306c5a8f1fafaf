//===- Cleanup.cpp - Remove what the rewrite has made dead ----------------===//

#include "rewrite/Rewriter.h"

#include "support/LLVMCompat.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace rmstruct {
namespace {

void removeDeadCode(Function &F) {
  SmallVector<WeakTrackingVH, 32> Unused;
  // A variable that the program itself never used is not the pass's to remove.
  for (Instruction &I : instructions(F))
    if (I.use_empty() && !isa<AllocaInst, StoreInst>(I) && !I.isTerminator() &&
        isInstructionTriviallyDead(&I))
      Unused.emplace_back(&I);
  RecursivelyDeleteTriviallyDeadInstructions(Unused);
}

void removeIfUnused(Value &Piece) {
  if (auto *Global = dyn_cast<GlobalVariable>(&Piece)) {
    Global->removeDeadConstantUsers();
    if (Global->use_empty())
      Global->eraseFromParent();
  } else if (onlyUsedByLifetimeMarkers(&Piece)) {
    while (!Piece.use_empty())
      cast<Instruction>(Piece.user_back())->eraseFromParent();
    cast<Instruction>(Piece).eraseFromParent();
  }
}

bool isOnlyCalledByItself(const Function &F) {
  return all_of(F.users(), [&](const User *U) {
    return isa<Instruction>(U) && cast<Instruction>(U)->getFunction() == &F;
  });
}

} // namespace

void tidyUp(Module &M, ArrayRef<AllocaInst *> Temporaries, Bits &Wide,
            ArrayRef<WeakVH> Disposable) {
  MapVector<Function *, SmallVector<AllocaInst *, 8>> Promotable;
  for (AllocaInst *Slot : Temporaries)
    if (isAllocaPromotable(Slot))
      Promotable[Slot->getFunction()].push_back(Slot);
  for (auto &[F, Slots] : Promotable) {
    DominatorTree Tree(*F);
    PromoteMemToReg(Slots, Tree);
  }
  Wide.fold();
  for (Function &F : M)
    removeDeadCode(F);
  // A piece may be kept only by the initialiser of one that goes; those come later, as a rule.
  for (Value *Piece : reverse(Disposable))
    if (Piece)
      removeIfUnused(*Piece);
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

} // namespace rmstruct
