//===- PortPadding.cpp - Padding of a port that may hold data -------------===//

#include "plan/PortPadding.h"

using namespace llvm;

namespace rmstruct {

SmallVector<unsigned, 4> findWrittenPadding(const Plan &P) {
  const Round &R = P.round();
  SmallVector<unsigned, 4> Cells;
  for (const TopPort &Port : P.Top.Ports) {
    const Object *Own = R.viewOf(R.Graph.nodeOrRaw(Port.StandIn)).Own;
    if (!Own)
      continue;
    const bool IsUnnamed = Own->Var->IsOpen && !Port.hasDescribedMembers();
    const View &Whole = R.viewOf(*Own);
    for (auto [Held, Part] : zip(Whole.Cells, Whole.space()->leaves()))
      if (Part.Node->IsPadding && (Held.Use & UseWrite) &&
          (IsUnnamed || Part.Node->MayBeMember || ((Held.Use & UseBytes) && !Port.IsByValue)))
        Cells.push_back(Held.Id);
  }
  return Cells;
}

} // namespace rmstruct
