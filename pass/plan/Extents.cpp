//===- Extents.cpp - How many elements lie behind the top function's ports ===//

#include "plan/Extents.h"

#include "plan/PortReach.h"
#include "plan/SimplifiedKernel.h"
#include "support/AddressSpaces.h"
#include "support/Pragmas.h"

using namespace llvm;

namespace rmstruct {
namespace {

Error checkStatedExtent(ReachFinder &Reaches, const TopPort &Port, const PortUsage &Use,
                        Argument &Param, StringRef TopName) {
  const auto Size = static_cast<int64_t>(Port.ElementBytes);
  if (Size == 0)
    return createStringError(
        "no debug info gives the size of an element of port '" + Port.Name +
        (Param.getParent()->getSubprogram() ? "'; define its type, or" : "'; compile with -g, or") +
        " give --port=" + Port.Name + "=" + Twine(Port.Extent) + "xBYTES");
  if (Port.Extent >= static_cast<uint64_t>(Offset::Limit / Size))
    return createStringError("--port=" + Port.Name + " is too large");
  const int64_t Furthest =
      Port.HeldAt || !Use.Reach ? 0 : std::min(Reaches.certainOffset(Param), Use.Reach->Max - 1);
  if (Furthest / Size < static_cast<int64_t>(Port.Extent))
    return Error::success();
  return createStringError("port '" + Port.Name + "' has an extent of " + Twine(Port.Extent) +
                           ", but '" + TopName + "' reaches its element " + Twine(Furthest / Size));
}

/// A depth may be that of a FIFO, or count the accesses of one element. So it is the extent only of
/// a port that the kernel may step through, and the code overrules it.
void adoptDepth(ReachFinder &Reaches, TopPort &Port, const PortUsage &Use, Argument &Param) {
  const auto Size = static_cast<int64_t>(Port.ElementBytes);
  if (Port.Extent > 0 || Port.Depth == 0 || Size == 0 || Use.staysInFirst(Size))
    return;
  const uint64_t Needed = std::min(Reaches.certainOffset(Param), Use.Reach->Max - 1) / Size + 1;
  if (Port.Depth >= Needed && Port.Depth < static_cast<uint64_t>(Offset::Limit / Size)) {
    Port.Extent = Port.Depth;
    return;
  }
  Function &Flat = *Param.getParent();
  for (const Pragma &P : pragmasOfPort(Flat, Port.Name))
    if (P.number("depth") == Port.Depth)
      ignorePragma(*Flat.getParent(), P,
                   Port.Depth < Needed ? "its depth is too small, as the kernel reaches element " +
                                             utostr(Needed - 1)
                                       : "its depth is too large");
}

/// Only for a port that would have no extent otherwise, since \p Simplified takes time to make.
void adoptSimplifiedExtent(ReachFinder &Reaches, TopPort &Port, const PortUsage &Use,
                           Argument &Param, std::unique_ptr<Module> &Simplified) {
  const auto Size = static_cast<int64_t>(Port.ElementBytes);
  Function &Flat = *Param.getParent();
  if (Port.Extent > 0 || Size == 0 || Port.HeldAt || Port.IsReference || isEntryPoint(Flat) ||
      provedExtent(Reaches, Param, Use, Size) > 0)
    return;
  if (!Simplified)
    Simplified = simplifiedCopyOf(Flat);
  // The copy has lost the loads that nothing needs, and the kernel has not.
  if (const uint64_t Proved = provedExtent(
          Reaches, *Simplified->getFunction(Flat.getName())->getArg(Port.Parameter), Use, Size);
      Proved > 1)
    Port.Extent = std::max<int64_t>(Proved, Reaches.of(Param).Stated / Size + 1);
}

} // namespace

uint64_t provedExtent(ReachFinder &Reaches, Argument &Param, const PortUsage &Use, int64_t Size) {
  if (Use.staysInFirst(Size))
    return 1;
  Interval Reach = *Use.Reach;
  // The plan's ranges follow pointers through memory, but not through the turns of a loop.
  const ParameterReach Shown = Reaches.of(Param);
  if (Shown.Possible)
    Reach = {std::max(Reach.Min, Shown.Possible->Min), std::min(Reach.Max, Shown.Possible->Max)};
  const int64_t Count = std::max<int64_t>(divideCeilSigned(Reach.Max, Size), 1);
  const int64_t Stated = std::max({Shown.Certain, Shown.Stated, int64_t(0)}) / Size + 1;
  return Reach.Min >= 0 && Count <= Stated ? Count : 0;
}

Error settleExtents(const Plan &P, TopFunction &Top, const Options &Opts) {
  const Round &R = P.round();
  std::unique_ptr<Module> Simplified;
  ReachFinder Reaches;
  const TopPort *Holder = nullptr;
  for (auto [Port, Use] : zip_equal(Top.Ports, P.Uses.Ports)) {
    if (Port.HeldAt && Holder->Extent > 1)
      return createStringError("--port=" + Port.Name + " cannot apply: '" + Holder->Name +
                               "' is an array of more than 64 elements, with a pointer in each");
    Holder = Port.HeldAt ? Holder : &Port;
    const Variable &Var = *P.Vars.find(Port.StandIn);
    const bool IsSplit = P.piecesOf(Var);
    if (!Var.IsOpen || !(IsSplit || (Opts.Hardware && !Use.Exposed && Use.Reach)))
      continue;
    Argument &Param = *Top.Flat->getArg(Port.Parameter);
    adoptDepth(Reaches, Port, Use, Param);
    adoptSimplifiedExtent(Reaches, Port, Use, Param, Simplified);
    if (Port.Extent > 0 && !(isEntryPoint(*Top.Flat) && Port.ElementBytes == 0))
      if (Error Failure = checkStatedExtent(Reaches, Port, Use, Param, Opts.Top))
        return Failure;
    if (!IsSplit)
      continue;
    // A fence can keep a pointer in its element where its range does not.
    const NodeId Node = R.Points.leader(P.Graph.NodeOf.lookup(&Param));
    const bool Steps =
        Port.HeldAt || any_of(R.Scopes[Node], [](const Scope &S) { return S.Depth == 0; });
    const int64_t Size = std::max<int64_t>(Var.Current->Size, 1);
    const uint64_t Proved = !Steps        ? 1
                            : Port.HeldAt ? Use.staysInFirst(Size)
                                          : provedExtent(Reaches, Param, Use, Size);
    if (Port.Extent == 0 && Steps) {
      Port.Extent = Proved > 0 ? Proved : Port.IsReference;
      Port.IsUnbounded = Port.Extent == 0;
      if (Port.IsUnbounded && !isEntryPoint(*Top.Flat))
        return createStringError("port '" + Port.Name + "' of '" + Opts.Top +
                                 "' is used as an array of unknown extent; give --port=" +
                                 Port.Name + (Port.ElementBytes ? "=EXTENT" : "=COUNTxBYTES"));
    }
    Port.IsArray = Port.Extent > 1 || (Port.Extent == 1 && Proved != 1);
  }
  return Error::success();
}

} // namespace rmstruct
