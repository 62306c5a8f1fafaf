//===- DeadCode.cpp - Remove the arrays and loops that nothing needs ------===//

#include "hardware/DeadCode.h"

#include "hardware/memories/Elements.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool removeUnreadStores(Function &F) {
  std::vector<ElementAccess> Unread;
  for (Instruction &I : F.getEntryBlock())
    if (const auto Accesses = isa<AllocaInst>(I) ? accessesOf(I) : std::nullopt;
        Accesses && all_of(*Accesses, [](const ElementAccess &Access) {
          return isa<StoreInst>(Access.At) && !Access.At->isVolatile();
        }))
      append_range(Unread, *Accesses);
  for (const ElementAccess &Access : Unread)
    Access.At->eraseFromParent();
  return !Unread.empty();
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
