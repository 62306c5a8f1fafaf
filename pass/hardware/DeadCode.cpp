//===- DeadCode.cpp - Remove the arrays and loops that nothing needs ------===//

#include "hardware/DeadCode.h"

#include "hardware/memories/Elements.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool removeUnreadStores(Function &F) {
  bool Changed = false;
  for (Instruction &I : F.getEntryBlock())
    Changed |= isa<AllocaInst>(I) && removeStoresIfUnread(I);
  return Changed;
}

/// LLVM's pass decides whether it also ends. That is too slow to run on every function.
bool hasIdleLoop(Function &F) {
  const DominatorTree Tree(F);
  const LoopInfo Loops(Tree);
  return any_of(Loops.getLoopsInPreorder(), [](const Loop *L) {
    auto IsIdle = [&](const Instruction &I) {
      return !I.mayHaveSideEffects() &&
             all_of(I.users(), [&](const User *U) { return L->contains(cast<Instruction>(U)); });
    };
    return L->isInnermost() &&
           all_of(L->blocks(), [&](const BasicBlock *Block) { return all_of(*Block, IsIdle); });
  });
}

} // namespace

bool removeStoresIfUnread(Value &Storage) {
  SmallVector<Value *, 8> Addresses = {&Storage};
  SmallVector<Instruction *, 8> Stores;
  while (!Addresses.empty())
    for (Use &U : Addresses.pop_back_val()->uses()) {
      auto *Store = dyn_cast<StoreInst>(U.getUser());
      if (isa<GEPOperator>(U.getUser()))
        Addresses.push_back(U.getUser());
      else if (Store && U.getOperandNo() == 1 && !Store->isVolatile())
        Stores.push_back(Store);
      else
        return false;
    }
  for (Instruction *Store : Stores)
    Store->eraseFromParent();
  return !Stores.empty();
}

void removeDeadArraysAndLoops(Kernel &K, Function &F) {
  while (removeUnreadStores(F))
    K.run("adce", F);
  if (!hasIdleLoop(F))
    return;
  K.run("loop(loop-deletion),instsimplify,simplifycfg,adce", F);
  // That has folded constant subscripts to offsets.
  accessByElement(K, F);
}

} // namespace rmstruct
