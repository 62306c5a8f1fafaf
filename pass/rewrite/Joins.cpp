//===- Joins.cpp - Wide values that only pass their fields on -------------===//

#include "rewrite/Joins.h"

using namespace llvm;

namespace rmstruct {

void Joins::defineInParts(Value *Old, ArrayRef<Placed> Parts) {
  if (Parts.size() > 1)
    Unjoined[Old] = Parts.copy(Code.Kept);
  else
    Code.replace(Old, Wide.join(Parts, Old->getType()));
}

Value *Joins::partOf(Value *Whole, unsigned Position, Type *Part) {
  for (const Placed &Known : Unjoined.lookup(Whole))
    if (Known.Position == Position && Known.Part->getType() == Part)
      return Known.Part;
  return Wide.cut(Whole, Position, Part);
}

void Joins::joinWhereNeeded(Function &F) {
  auto IsDead = [&](User *U) { return Code.Dead.contains(cast<Instruction>(U)); };
  for (auto [Old, Parts] : Unjoined) {
    if (!Old->isUsedByMetadata() && all_of(Old->users(), IsDead))
      continue;
    auto *Last = dyn_cast<LoadInst>(Parts.back().Part);
    if (Last)
      Builder.SetInsertPoint(Last->getParent(), std::next(Last->getIterator()));
    else
      Builder.SetInsertPointPastAllocas(&F);
    Builder.SetCurrentDebugLocation(Last ? Last->getDebugLoc() : DebugLoc());
    Value *Joined = Wide.join(Parts, Old->getType());
    if (isa<LoadInst>(Old))
      Joined->takeName(Old);
    Code.replace(Old, Joined);
  }
  Unjoined.clear();
}

} // namespace rmstruct
