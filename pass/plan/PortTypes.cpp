//===- PortTypes.cpp - Ports whose element type cannot be trusted ---------===//

#include "plan/PortTypes.h"

#include "plan/PortReach.h"
#include "plan/RowSteps.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// An index with this many values is bounded by its type alone.
constexpr int64_t UnboundedCount = INT32_MAX;

/// Clang names each member that it selects. The optimiser makes byte offsets of them, and leaves
/// the subscript of an array member looking like one of the port.
bool namesMembers(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Step = dyn_cast<GetElementPtrInst>(&I);
    return Step && Step->getSourceElementType()->isStructTy() && Step->getNumIndices() > 1;
  });
}

/// Whether \p Steps from \p T suggest that the port has more than \p Extent elements of \p Size.
bool exceeds(const Target &T, const AccessPath &Steps, const Offset &Length, int64_t Extent,
             int64_t Size) {
  Location Whole = T.Where;
  Whole.widenTo(0);
  const Interval Reach = possibleReach(T, Steps, Length);
  const int64_t Last = (Reach.Max - 1) / Size;
  // A place that is known exactly is an error, for `checkExtent` to give.
  const Offset Start = Whole.Inner + totalOf(Steps);
  return !Start.isConstant() && Last >= Extent &&
         (Last < UnboundedCount || Start.Constant / Size >= Extent || Extent == 1 ||
          maySelectRow(Steps, Size));
}

/// The same for an address that is passed on, and loses its range where it meets others.
bool pointsBeyond(const Target &T, const AccessPath &Steps, bool IsAccessed, int64_t Extent,
                  int64_t Size) {
  const auto [Least, Most] = possibleReach(T, Steps, 0);
  // The end of the port is a fit address to compare with.
  if (!IsAccessed)
    return (Least - 1) / Size >= Extent || (Most / Size > Extent && maySelectRow(Steps, Size));
  return Least / Size >= Extent || exceeds(T, Steps, 1, Extent, Size);
}

/// The pointers that lead to an access at or after their address.
BitVector accessedPointers(const Round &R) {
  const FlowGraph &Graph = R.Graph;
  const Buckets Into(Graph.Nodes.size(), to_vector(seq<unsigned>(Graph.Flows.size())),
                     [&](unsigned Index) { return Graph.Flows[Index].To; });
  BitVector Found(Graph.Nodes.size());
  SmallVector<NodeId, 16> Work;
  auto Add = [&](const Address &At) {
    if (At.Node == NoNode || Found[At.Node] || R.Points[At.Node].Targets.empty() ||
        totalOf(*At.Steps).Constant < 0)
      return;
    Found.set(At.Node);
    Work.push_back(At.Node);
  };
  for (const Access &A : Graph.Accesses)
    for_each(std::array{A.Where, A.Source}, Add);
  while (!Work.empty())
    for (const Flow &F : elementsAt(Graph.Flows, Into[Work.pop_back_val()]))
      Add(F.From);
  return Found;
}

using GuessedPorts = SmallDenseMap<Variable *, const TopPort *>;

/// Packs each of \p Guessed that an access, a passed address or a counted loop of \p In leads
/// beyond, or that it may walk by rows.
void packPortsExceededIn(Plan &P, const Round &R, const Body &In, const GuessedPorts &Guessed,
                         const BitVector &Accessed, const Cycles &Repeated, Seeds &Packed) {
  auto PackIf = [&](const Target &T, Instruction *At,
                    function_ref<bool(int64_t Extent, int64_t Size)> IsRefuted) {
    Variable &Var = *T.In->Var;
    const TopPort *Port = Guessed.lookup(&Var);
    if (!Port || Var.Packed || !IsRefuted(static_cast<int64_t>(Port->Extent), Var.Current->Size))
      return;
    Var.pack({Reason::UnknownLayout, At});
    Packed.add(P.Graph, Var);
  };
  auto CheckAccess = [&](const Access &A, const Target &T, LazyPath Steps) {
    PackIf(T, A.At, [&](int64_t Extent, int64_t Size) {
      return exceeds(T, P.Routes.tightened(*Steps, *A.At), A.length(), Extent, Size);
    });
  };
  DenseMap<const Value *, int64_t> MaxTurns;
  for (const LastStep &Last : lastStepsIn(*P.Graph.Interfaces[In.Interface].Owner)) {
    MaxTurns[Last.Pointer] = Last.MaxTurns;
    for (const Target &T : R.Points[P.Graph.nodeOrRaw(Last.Base)].Targets)
      PackIf(T, Last.Pointer, [&](int64_t Extent, int64_t Size) {
        const int64_t Least = (possibleReach(T, {}, 0) + Interval{Last.Offset, Last.Offset}).Min;
        return Accessed[P.Graph.nodeOrRaw(Last.Pointer)] &&
               std::max(Least, Last.Span) / Size >= Extent;
      });
  }
  forEachTargetOf(R, P.Graph.accessesOf(In), CheckAccess);
  for (const Flow &F : P.Graph.flowsOf(In))
    if (F.At)
      for (const Target &T : R.Points[F.From.Node].Targets)
        PackIf(T, F.At, [&](int64_t Extent, int64_t Size) {
          return mayWalkRows(F, Repeated, MaxTurns.lookup(F.From.Base), Extent, Size) ||
                 pointsBeyond(T, P.Routes.tightened(*F.From.Steps, *F.At), Accessed[F.To], Extent,
                              Size);
        });
}

GuessedPorts guessedPorts(const Plan &P) {
  GuessedPorts Guessed;
  for (const TopPort &Port : P.Top.Ports)
    if (Variable *Var = P.Vars.find(Port.StandIn);
        !Port.hasDescribedSize() && Port.Extent > 0 && Port.Extent < Offset::Limit && Var->IsOpen &&
        Var->Current && Var->Current->Size > 0 && !Var->Packed)
      Guessed[Var] = &Port;
  return Guessed;
}

Seeds packExceeded(Plan &P, const Round &R, const GuessedPorts &Guessed) {
  Seeds Packed;
  if (Guessed.empty())
    return Packed;
  GuessedPorts Optimised;
  for (auto [Var, Port] : Guessed)
    if (!Port->Traces.IsUnoptimised)
      Optimised[Var] = Port;
  const BitVector Accessed = accessedPointers(R);
  const Cycles Repeated(P.Graph);
  for (const Body &In : P.Graph.Bodies) {
    // An unoptimised kernel may be linked with optimised helpers.
    const GuessedPorts &InDoubt =
        namesMembers(*P.Graph.Interfaces[In.Interface].Owner) ? Optimised : Guessed;
    if (!InDoubt.empty())
      packPortsExceededIn(P, R, In, InDoubt, Accessed, Repeated, Packed);
  }
  P.Routes.forgetRanges();
  return Packed;
}

void forgetType(Variable &Port) {
  Port.Declared = Port.Current = nullptr;
  Port.IsStruct = true;
}

} // namespace

void packPortsOfUnknownLayout(Variables &Vars, const TopFunction &Top) {
  for (const TopPort &Port : Top.Ports) {
    Variable &Var = *Vars.find(Port.StandIn);
    const uint64_t Bits = describesStruct(Port.Target) ? Port.Target->getSizeInBits() : 0;
    if (Bits > 0 && Var.Declared && Bits != 8 * static_cast<uint64_t>(Var.Declared->Size))
      forgetType(Var);
    if (Var.IsStruct && !Var.Declared)
      Var.pack({Reason::UnknownLayout, Var.Storage});
  }
}

Seeds packMisjudgedPorts(Plan &P) { return packExceeded(P, P.round(), guessedPorts(P)); }

std::unique_ptr<Round> packMisjudgedLeaves(Plan &P) {
  GuessedPorts Guessed;
  for (auto [Var, Port] : guessedPorts(P))
    if (!Var->isTracked())
      Guessed[Var] = Port;
  if (Guessed.empty())
    return nullptr;
  // Memory that wants a hint is followed whatever its shape.
  for (Variable *Var : make_first_range(Guessed))
    Var->WantsHint = true;
  auto Leaves = std::make_unique<Round>(P.Graph, P.Types.table());
  Leaves->open(Region(P.Graph));
  packExceeded(P, *Leaves, Guessed);
  for (Variable *Var : make_first_range(Guessed)) {
    Var->WantsHint = false;
    if (Var->Packed)
      forgetType(*Var);
  }
  return Leaves;
}

bool isElementGuessed(const Round &R, const TopPort &Port) {
  if (Port.hasDescribedSize() || (Port.Traces.IsUnoptimised && Port.Traces.Subscripted))
    return false;
  bool IsGuessed = !Port.Traces.IsUnoptimised;
  for (const Body &In : R.Graph.Bodies)
    if (!IsGuessed && !namesMembers(*R.Graph.Interfaces[In.Interface].Owner))
      forEachTargetOf(R, R.Graph.accessesOf(In), [&](const Access &, const Target &T, LazyPath) {
        IsGuessed |= T.In->Var->Storage == Port.StandIn;
      });
  return IsGuessed;
}

} // namespace rmstruct
