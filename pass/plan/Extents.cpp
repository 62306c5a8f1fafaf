//===- Extents.cpp - How many elements lie behind the top function's ports ===//

#include "plan/Extents.h"

#include "plan/PortReach.h"
#include "plan/PortTypes.h"
#include "support/AddressSpaces.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// For each access that can touch \p Port.
SmallVector<Interval, 8> possibleReaches(const Round &R, const Variable &Port) {
  SmallVector<Interval, 8> All;
  forEachTargetOf(R, R.Graph.Accesses, [&](const Access &A, const Target &T, LazyPath Steps) {
    if (T.In->Var == &Port)
      All.push_back(possibleReach(T, *Steps, A.length()));
  });
  return All;
}

/// Without debug info the type of the elements is a guess, which any access beyond them refutes.
Error checkExtent(const Round &R, const TopPort &Port, const Variable &Var, Argument &Param,
                  StringRef TopName) {
  int64_t Furthest = Port.HeldAt ? 0 : certainOffset(Param);
  if (!Port.hasDescribedSize())
    for (const Interval Reach : possibleReaches(R, Var))
      Furthest = std::max(Furthest, Reach.Min);
  const int64_t Size = std::max<int64_t>(Var.Current->Size, 1);
  if (static_cast<uint64_t>(Furthest / Size) < Port.Extent)
    return Error::success();
  return createStringError("port '" + Port.Name + "' has an extent of " + Twine(Port.Extent) +
                           ", but '" + TopName + "' reaches its element " + Twine(Furthest / Size) +
                           (Port.hasDescribedSize()
                                ? ""
                                : "; for lack of debug info, an element is taken to have " +
                                      std::to_string(Size) + " bytes"));
}

} // namespace

Error settleExtents(const Plan &P, TopFunction &Top, const Options &Opts) {
  const StringRef TopName = Opts.Top;
  const Round &R = P.round();
  const TopPort *Holder = nullptr;
  for (TopPort &Port : Top.Ports) {
    if (Port.HeldAt && Holder->Extent > 1)
      return createStringError("--port=" + Port.Name + " cannot apply: '" + Holder->Name +
                               "' is an array, with a pointer in each element");
    Holder = Port.HeldAt ? Holder : &Port;
    const Variable &Var = *P.Vars.find(Port.StandIn);
    if (!Var.Current || !Var.IsOpen)
      continue;
    const int64_t Size = std::max<int64_t>(Var.Current->Size, 1);
    if (Port.Extent >= static_cast<uint64_t>(Offset::Limit / Size))
      return createStringError("--port=" + Port.Name + " is too large");
    const bool IsSizedField =
        Top.SizesLeaves && Port.Extent > 0 && Var.Current->isLeaf() && !Var.Packed;
    if (!P.piecesOf(Var) && !IsSizedField)
      continue;
    Argument &Param = *Top.Flat->getArg(Port.Parameter);
    if (Port.Extent > 0) {
      const Round &Following = P.roundOfPort(Var);
      if (Error Failure = checkExtent(Following, Port, Var, Param, TopName))
        return Failure;
      Port.IsGuessed = isElementGuessed(Following, Port);
      continue;
    }
    const NodeId Node = R.Points.leader(P.Graph.NodeOf.lookup(&Param));
    if (none_of(R.Scopes[Node], [](const Scope &S) { return S.Depth == 0; }))
      continue;
    const int64_t Certain = certainOffset(Param) / Size + 1;
    Port.IsUnbounded = any_of(possibleReaches(R, Var), [&](Interval Reach) {
      return !Interval{0, Certain * Size}.contains(Reach);
    });
    if (Port.IsUnbounded && isEntryPoint(*Top.Flat))
      continue;
    if (Port.IsUnbounded)
      return createStringError("port '" + Port.Name + "' of '" + TopName +
                               "' is used as an array of unknown extent; give --port=" + Port.Name +
                               "=EXTENT");
    Port.Extent = Certain;
  }
  return Error::success();
}

} // namespace rmstruct
