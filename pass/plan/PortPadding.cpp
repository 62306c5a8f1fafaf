//===- PortPadding.cpp - Padding of a port that may hold data -------------===//

#include "plan/PortPadding.h"

#include "plan/PortReach.h"

using namespace llvm;

namespace rmstruct {

/// Whether the caller's objects behind \p Port are known to have the shape of \p Var. A type that
/// uses merely name may be that of a base class, a first member, or one member of a union.
static bool hasKnownType(const Plan &P, const TopPort &Port, const Variable &Var) {
  if (!Var.IsOpen || Port.hasDescribedMembers())
    return true;
  const Shape *Element = Port.Traces.Subscripted ? P.Types.of(Port.Traces.Subscripted) : nullptr;
  if (!Element || P.Types.table().enclosed(Element)->Layout != Var.Declared->Layout)
    return false;
  // A member too may be subscripted, but not beyond itself.
  return Port.Extent > 0 ? Port.Extent > 1
                         : certainOffset(*P.Top.Flat->getArg(Port.Parameter)) >= Element->Size;
}

SmallVector<unsigned, 4> findDoubtfulPadding(const Plan &P) {
  const Round &R = P.round();
  SmallVector<unsigned, 4> Cells;
  for (const TopPort &Port : P.Top.Ports) {
    const Object *Own = R.viewOf(R.Graph.nodeOrRaw(Port.StandIn)).Own;
    if (!Own)
      continue;
    const bool IsGuessed = !hasKnownType(P, Port, *Own->Var);
    const View &Whole = R.viewOf(*Own);
    for (auto [Held, Part] : zip(Whole.Cells, Whole.space()->leaves()))
      if (Part.Node->IsPadding && (Held.Use & UseWrite) && (IsGuessed || Part.Node->MayBeMember))
        Cells.push_back(Held.Id);
  }
  return Cells;
}

} // namespace rmstruct
