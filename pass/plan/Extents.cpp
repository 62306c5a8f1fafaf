//===- Extents.cpp - How many elements lie behind the top function's ports ===//

#include "plan/Extents.h"

#include "graph/LoopFacts.h"
#include "prepare/Copies.h"
#include "support/AddressSpaces.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxCalleeDepth = 4;

/// An index with this many values is bounded by its type alone.
constexpr int64_t UnboundedCount = INT32_MAX;

/// The bytes of a port, from its start, that \p Steps from \p T can touch.
Interval possibleReach(const Target &T, const AccessPath &Steps, const Offset &Length) {
  Location End = T.Where;
  End.follow(Steps);
  End.makeRoom(Length);
  if (End.Fence == 0)
    return End.Inner.range() + Interval{0, Length.range().Max};
  const int64_t Element = End.Trail[1].Node->Size;
  return End.Trail[1].Index.range() * Element + Interval{0, Element};
}

/// Visits each target of each of \p Accesses that goes through a pointer, with the path from there.
void forEachTargetOf(const Round &R, ArrayRef<Access> Accesses,
                     function_ref<void(const Access &, const Target &, LazyPath)> Visit) {
  for (const Access &A : Accesses)
    for (const Address &At : {A.Where, A.Source})
      if (At.Node != NoNode && !R.viewOf(At.Node).Own)
        for (const Target &T : R.Points[At.Node].Targets)
          Visit(A, T, At.Steps);
}

/// For each access that can touch \p Port.
SmallVector<Interval, 8> possibleReaches(const Round &R, const Variable &Port) {
  SmallVector<Interval, 8> All;
  forEachTargetOf(R, R.Graph.Accesses, [&](const Access &A, const Target &T, LazyPath Steps) {
    if (T.In->Var == &Port)
      All.push_back(possibleReach(T, *Steps, A.length()));
  });
  return All;
}

/// The last value of \p Address, less \p Base, if it is computed in every turn of a counted loop
/// or else is constant. \p Block becomes the place that must run for that to happen.
std::optional<int64_t> lastOffset(LoopFacts &Facts, Value &Base, Instruction &Address,
                                  BasicBlock *&Block) {
  ScalarEvolution &Evolution = Facts.Evolution;
  const SCEV *Moved = Evolution.getMinusSCEV(Evolution.getSCEV(&Address), Evolution.getSCEV(&Base));
  while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moved)) {
    const Loop *L = Walk->getLoop();
    const auto *Turns = dyn_cast<SCEVConstant>(Evolution.getBackedgeTakenCount(L));
    if (!Turns || Turns->isZero() || !L->getExitingBlock() || !L->getLoopLatch() ||
        !L->contains(Block) || !Facts.Tree.dominates(Block, L->getLoopLatch()))
      return std::nullopt;
    // A loop that tests first does not run its body in the last turn.
    const bool RunsInLast = Facts.Tree.dominates(Block, L->getExitingBlock());
    Moved = Walk->evaluateAtIteration(
        Evolution.getConstant(Turns->getAPInt() - (RunsInLast ? 0 : 1)), Evolution);
    Block = L->getHeader();
  }
  const auto *Fixed = dyn_cast<SCEVConstant>(Moved);
  return Fixed ? Fixed->getAPInt().trySExtValue() : std::nullopt;
}

/// Whether the element at \p Address is used, and not merely pointed past. A constant address that
/// is only passed on may be the end of the array.
bool isElementUsed(const GetElementPtrInst &Address) {
  return any_of(Address.users(), [&](const User *U) {
    const auto *Member = dyn_cast<GetElementPtrInst>(U);
    return cast<Instruction>(U)->getParent() == Address.getParent() &&
           (getLoadStorePointerOperand(U) == &Address || isa<MemIntrinsic>(U) ||
            (isa<CallBase>(U) && !Address.hasAllConstantIndices()) ||
            (Member && Member->getNumIndices() > 1 && isElementUsed(*Member)));
  });
}

int64_t certainOffset(Argument &Param, const TargetLibraryInfoImpl &Library, unsigned Depth) {
  Function &F = *Param.getParent();
  AssumptionCache Assumptions(F);
  LoopFacts Facts(F, Library, Assumptions);
  const PostDominatorTree After(F);
  int64_t Furthest = 0;
  for (Use &U : Param.uses()) {
    auto &I = *cast<Instruction>(U.getUser());
    BasicBlock *Block = I.getParent();
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call && Call->isArgOperand(&U) ? Call->getCalledFunction() : nullptr;
    std::optional<int64_t> Reached;
    if (Callee && canClone(*Callee) && Depth > 0)
      Reached = certainOffset(*Callee->getArg(U.getOperandNo()), Library, Depth - 1);
    else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I);
             GEP && GEP->getType()->isPointerTy() && isElementUsed(*GEP))
      Reached = lastOffset(Facts, Param, I, Block);
    if (Reached && After.dominates(Block, &F.getEntryBlock()))
      Furthest = std::max(Furthest, *Reached);
  }
  return Furthest;
}

/// Without debug info the type of the elements is a guess, which any access beyond them refutes.
Error checkExtent(const Round &R, const TopPort &Port, const Variable &Var, Argument &Param,
                  StringRef TopName) {
  int64_t Furthest = Port.HeldAt ? 0 : rmstruct::certainOffset(Param);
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
         (Last < UnboundedCount || Start.Constant / Size >= Extent);
}

/// The same for an address that is passed on, and loses its range where it meets others.
bool pointsBeyond(const Target &T, const AccessPath &Steps, bool IsAccessed, int64_t Extent,
                  int64_t Size) {
  const int64_t Least = possibleReach(T, Steps, 0).Min;
  // The end of the port is a fit address to compare with.
  if (!IsAccessed)
    return (Least - 1) / Size >= Extent;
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

/// A pointer that a counted loop steps, as it is in the last turn that runs the body.
struct LastStep {
  PHINode *Pointer;
  Value *Base;
  int64_t Offset;
};

/// Points-to takes such a pointer to have no bound.
SmallVector<LastStep, 2> lastStepsIn(Function &F) {
  const TargetLibraryInfoImpl Library{Triple(F.getParent()->getTargetTriple())};
  AssumptionCache Assumptions(F);
  LoopFacts Facts(F, Library, Assumptions);
  SmallVector<LastStep, 2> All;
  for (const Loop *L : Facts.Loops.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis()) {
      BasicBlock *Latch = L->getLoopLatch();
      if (!Latch || !Phi.getType()->isPointerTy())
        continue;
      if (const auto *Base =
              dyn_cast<SCEVUnknown>(Facts.Evolution.getPointerBase(Facts.Evolution.getSCEV(&Phi))))
        if (const std::optional<int64_t> Last = lastOffset(Facts, *Base->getValue(), Phi, Latch))
          All.push_back({&Phi, Base->getValue(), *Last});
    }
  return All;
}

} // namespace

void packPortsOfUnknownLayout(Variables &Vars, const TopFunction &Top) {
  for (const TopPort &Port : Top.Ports) {
    Variable &Var = *Vars.find(Port.StandIn);
    const uint64_t Bits = describesStruct(Port.Target) ? Port.Target->getSizeInBits() : 0;
    if (Bits > 0 && Var.Declared && Bits != 8 * static_cast<uint64_t>(Var.Declared->Size)) {
      Var.Declared = Var.Current = nullptr;
      Var.IsStruct = true;
    }
    if (Var.IsStruct && !Var.Declared)
      Var.pack({Reason::UnknownLayout, Var.Storage});
  }
}

Seeds packMisjudgedPorts(Plan &P) {
  DenseMap<const Variable *, const TopPort *> Guessed;
  for (const TopPort &Port : P.Top.Ports)
    if (const Variable *Var = P.Vars.find(Port.StandIn);
        !Port.hasDescribedSize() && Port.Extent > 0 && Port.Extent < Offset::Limit && Var->IsOpen &&
        Var->Current && Var->Current->Size > 0 && !Var->Packed)
      Guessed[Var] = &Port;
  Seeds Packed;
  if (Guessed.empty())
    return Packed;
  bool NamesMembers = false;
  auto PackIf = [&](const Target &T, Instruction *At,
                    function_ref<bool(int64_t Extent, int64_t Size)> IsRefuted) {
    Variable &Var = *T.In->Var;
    if (!Guessed.contains(&Var) || Var.Packed ||
        (NamesMembers && Guessed[&Var]->Traces.IsUnoptimised) ||
        !IsRefuted(static_cast<int64_t>(Guessed[&Var]->Extent), Var.Current->Size))
      return;
    Var.pack({Reason::UnknownLayout, At});
    Packed.add(P.Graph, Var);
  };
  auto CheckAccess = [&](const Access &A, const Target &T, LazyPath Steps) {
    PackIf(T, A.At, [&](int64_t Extent, int64_t Size) {
      return exceeds(T, P.Routes.tightened(*Steps, *A.At), A.length(), Extent, Size);
    });
  };
  const BitVector Accessed = accessedPointers(P.round());
  for (const Body &In : P.Graph.Bodies) {
    Function &Owner = *P.Graph.Interfaces[In.Interface].Owner;
    NamesMembers = namesMembers(Owner);
    for (const LastStep &Last : lastStepsIn(Owner))
      for (const Target &T : P.round().Points[P.Graph.nodeOrRaw(Last.Base)].Targets)
        PackIf(T, Last.Pointer, [&](int64_t Extent, int64_t Size) {
          return Accessed[P.Graph.nodeOrRaw(Last.Pointer)] &&
                 (possibleReach(T, {}, 0) + Interval{Last.Offset, Last.Offset}).Min / Size >=
                     Extent;
        });
    forEachTargetOf(P.round(), P.Graph.accessesOf(In), CheckAccess);
    for (const Flow &F : P.Graph.flowsOf(In))
      if (F.At)
        for (const Target &T : P.round().Points[F.From.Node].Targets)
          PackIf(T, F.At, [&](int64_t Extent, int64_t Size) {
            return pointsBeyond(T, P.Routes.tightened(*F.From.Steps, *F.At), Accessed[F.To], Extent,
                                Size);
          });
  }
  P.Routes.forgetRanges();
  return Packed;
}

int64_t certainOffset(Argument &Param) {
  const TargetLibraryInfoImpl Library{Triple(Param.getParent()->getParent()->getTargetTriple())};
  return std::min(certainOffset(Param, Library, MaxCalleeDepth), Offset::Limit);
}

Error settleExtents(const Plan &P, TopFunction &Top, StringRef TopName) {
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
    if (!P.piecesOf(Var))
      continue;
    Argument &Param = *Top.Flat->getArg(Port.Parameter);
    if (Port.Extent > 0) {
      if (Error Failure = checkExtent(R, Port, Var, Param, TopName))
        return Failure;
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
