//===- Joins.cpp - Wide values that only pass their fields on -------------===//
//
// Most coerced structs go from memory straight into a port, or back. `Bits`
// would fold their joins away, but it is cheaper not to make them.
//
//===----------------------------------------------------------------------===//

#include "rewrite/Rewriter.h"

using namespace llvm;

namespace rmstruct {

/// Several \p Parts are either parameters, or loads in the order of their making.
void Rewriter::defineInParts(Value *Old, ArrayRef<Placed> Parts) {
  if (Parts.size() > 1)
    Unjoined[Old] = Parts.copy(Kept);
  else
    replace(Old, Wide.join(Parts, Old->getType()));
}

Value *Rewriter::partOf(Value *Whole, unsigned Position, Type *Part) {
  for (const Placed &Known : Unjoined.lookup(Whole))
    if (Known.Position == Position && Known.Part->getType() == Part)
      return Known.Part;
  return Wide.cut(Whole, Position, Part);
}

void Rewriter::joinWhereNeeded(Function &F) {
  auto IsDead = [&](User *U) { return Dead.contains(cast<Instruction>(U)); };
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
    replace(Old, Joined);
  }
  Unjoined.clear();
}

} // namespace rmstruct
