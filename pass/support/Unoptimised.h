//===- Unoptimised.h - Whether a function is as its front end wrote it ----===//
//
// Only there does the form of a GEP say what the source did. A front end keeps
// each scalar variable in a slot, and loads it for each use. A pass that merges
// addresses must first see through those loads, and leaves none of them.
//
// The evidence is code and not a mark, since a mark would outlast an optimiser.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_SUPPORT_UNOPTIMISED_H
#define RMSTRUCT_SUPPORT_UNOPTIMISED_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

namespace rmstruct {

/// Whether \p I is a slot that is read, and that could as well be a register.
inline bool isScalarVariable(const llvm::Instruction &I) {
  using namespace llvm;
  const auto *Slot = dyn_cast<AllocaInst>(&I);
  if (!Slot)
    return false;
  // Where the stack has an address space of its own, a slot is reached through a cast.
  const Value *Address =
      Slot->hasOneUse() && isa<AddrSpaceCastInst>(Slot->user_back()) ? Slot->user_back() : Slot;
  return any_of(Address->users(), IsaPred<LoadInst>) && all_of(Address->uses(), [&](const Use &U) {
           auto *Access = cast<Instruction>(U.getUser());
           return Access->isLifetimeStartOrEnd() ||
                  (isa<LoadInst, StoreInst>(Access) && !Access->isVolatile() &&
                   U.getOperandNo() + 1 == Access->getNumOperands() &&
                   getLoadStoreType(Access) == Slot->getAllocatedType());
         });
}

/// A front end stores each parameter in its slot, at most after a conversion.
inline bool isSpilled(const llvm::Argument &Param) {
  using namespace llvm;
  if (Param.use_empty() || !Param.getType()->isIntOrPtrTy() || Param.hasPointeeInMemoryValueAttr())
    return true;
  if (Param.getType()->isIntegerTy())
    return Param.hasOneUse() && isa<StoreInst, CastInst>(Param.user_back());
  return any_of(Param.uses(),
                [](const Use &U) { return isa<StoreInst>(U.getUser()) && U.getOperandNo() == 0; });
}

/// \p F has a body, and has not been normalised.
inline bool isUnoptimised(const llvm::Function &F) {
  using namespace llvm;
  const BasicBlock &Entry = F.getEntryBlock();
  // What `showUnoptimised` adds: a variable that is read for nothing.
  if (F.hasOptNone() ||
      (isScalarVariable(Entry.front()) && Entry.front().hasNUses(2) &&
       all_of(Entry.front().users(), [](const User *U) { return U->use_empty(); })))
    return true;
  // That pass makes slots again, for code that may have been optimised.
  auto IsDemoted = [](const Instruction &I) { return I.getName().contains("reg2mem"); };
  return any_of(Entry, isScalarVariable) && all_of(F.args(), isSpilled) &&
         none_of(Entry, IsDemoted);
}

/// \p M comes straight from a front end. A function that cannot show that gets a scalar
/// variable, which goes when the function is optimised or normalised.
inline void showUnoptimised(llvm::Module &M) {
  using namespace llvm;
  auto MaySubscript = [](const Value *V) {
    const auto *GEP = dyn_cast<GEPOperator>(V);
    return GEP && !GEP->getSourceElementType()->isStructTy();
  };
  if (M.getIdentifiedStructTypes().empty())
    return;
  for (Function &F : M) {
    if (F.isDeclaration() || isUnoptimised(F) || none_of(instructions(F), [&](Instruction &I) {
          return MaySubscript(&I) || any_of(I.operand_values(), MaySubscript);
        }))
      continue;
    IRBuilder<> Builder(&F.getEntryBlock(), F.getEntryBlock().begin());
    Value *Slot = Builder.CreateAlloca(Builder.getInt8Ty(), nullptr, "unoptimised");
    Builder.SetInsertPointPastAllocas(&F);
    Builder.CreateStore(Builder.getInt8(0), Slot);
    Builder.CreateLoad(Builder.getInt8Ty(), Slot);
  }
}

} // namespace rmstruct

#endif // RMSTRUCT_SUPPORT_UNOPTIMISED_H
