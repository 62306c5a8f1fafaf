//===- PortPadding.cpp - Padding of a port that may hold data -------------===//

#include "liveness/PortPadding.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {

/// The variables whose uses do not go by the members of one type. After the optimiser has made byte
/// offsets, the type that is still named may be that of a member, anywhere in the variable. A store
/// to padding is one to another member of a union.
static DenseSet<const Variable *> findLooselyTyped(const Round &R) {
  DenseSet<const Variable *> Found;
  auto Add = [&](const Value *Address) {
    const NodeId Node = R.Graph.nodeOrRaw(getUnderlyingObject(Address, /*MaxLookup=*/0));
    for (const Target &T : R.Points[Node].Targets)
      Found.insert(T.In->Var);
  };
  for (const Body &In : R.Graph.Bodies)
    for (const Instruction &I : instructions(R.Graph.Interfaces[In.Interface].Owner))
      if (const auto *Step = dyn_cast<GetElementPtrInst>(&I);
          Step && Step->getSourceElementType()->isIntegerTy(8) && Step->hasAllConstantIndices())
        Add(Step);
  for (const PaddingPart &Part : R.Padding.Parts)
    if (const auto *Store = dyn_cast<StoreInst>(Part.Access))
      Add(Store->getPointerOperand());
  return Found;
}

SmallVector<unsigned, 4> findDoubtfulPadding(const Round &R, const TopFunction &Top) {
  SmallVector<unsigned, 4> Cells;
  if (Top.Ports.empty())
    return Cells;
  const DenseSet<const Variable *> Loose = findLooselyTyped(R);
  for (const TopPort &Port : Top.Ports) {
    const Object *Own = R.viewOf(R.Graph.nodeOrRaw(Port.StandIn)).Own;
    if (!Own)
      continue;
    const bool IsGuessed = Own->Var->IsOpen && (!Port.Target || Port.Target->isForwardDecl());
    const View &Whole = R.viewOf(*Own);
    for (auto [Held, Part] : zip(Whole.Cells, Whole.space()->leaves())) {
      const Shape::Doubt Doubt = Part.Node->Doubted;
      if (Part.Node->IsPadding && (Held.Use & UseWrite) &&
          (Doubt == Shape::Doubt::Member ||
           (IsGuessed && (Doubt == Shape::Doubt::DerivedMember || Loose.contains(Own->Var)))))
        Cells.push_back(Held.Id);
    }
  }
  return Cells;
}

} // namespace rmstruct
