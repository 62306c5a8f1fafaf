//===- PortUses.cpp - Which ports can be copies ---------------------------===//

#include "plan/PortUses.h"

#include "analysis/graph/LoopFacts.h"
#include "analysis/objects/Library.h"
#include "analysis/objects/Observers.h"
#include "analysis/pointsto/PointsTo.h"
#include "analysis/representation/Origins.h"
#include "kernel/LibraryCalls.h"
#include "support/AddressSpaces.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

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

bool isVolatileType(const DIType *Type, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 16;
  if (hasQualifier(Type, dwarf::DW_TAG_volatile_type) || Depth == MaxDepth)
    return true;
  return any_of(dataMembersOf(stripArrayTypes(Type)), [&](const DIDerivedType *Member) {
    return isVolatileType(Member->getBaseType(), Depth + 1);
  });
}

/// Libraries of integers declare members `volatile` so that one version serves all objects.
bool isVolatileForConvenience(const Instruction &Access, const TopPort &Port) {
  const DILocation *At = Access.getDebugLoc();
  const DISubprogram *In = At ? At->getScope()->getSubprogram() : nullptr;
  return In && isa_and_nonnull<DICompositeType>(In->getScope()) && Port.Target &&
         !Port.IsVolatile && !isVolatileType(Port.Target);
}

class PortFollower {
public:
  PortFollower(const FlowGraph &Graph, Variables &Vars, const TopFunction &Top)
      : Graph(Graph), Vars(Vars), Top(Top), Wrapper(Top.Call->getFunction()) {
    Found.Ports.resize(Top.Ports.size());
  }

  KernelUses run(ShapeTable &Table) {
    solve(Table);
    for (const Access &A : Graph.Accesses)
      if (A.At && A.At->getFunction() != Wrapper)
        for (const Address *At : {&A.Where, &A.Source})
          if (At->Node != NoNode)
            noteAccess(A, *At);
    for (const Comparison &C : Graph.Comparisons)
      noteComparison(C);
    // Only the host calls an entry point, and with the pieces themselves.
    Blame Observer;
    if (!isEntryPoint(*Top.Flat)) {
      for (const Object &Own : Points.latestObjects())
        noteRetained(Own);
      Observer = findObserver();
    }
    for (auto [Port, Use] : zip_equal(Top.Ports, Found.Ports)) {
      if (Observer && !Port.IsPrivate)
        expose(&Use, Observer);
      Variable &Var = *Vars.find(Port.StandIn);
      // No subscript of the port shows that it is an array, so the rest may be the first one's
      // tail.
      Var.HasLongTail =
          Port.Extent > 1 && Use.Reach && Use.Reach->Max <= static_cast<int64_t>(Port.ElementBytes);
      if (Var.isTracked() && (Use.Exposed || (Use.Volatile && !isEntryPoint(*Top.Flat))))
        Var.pack(Use.Exposed ? Use.Exposed : Blame{Reason::WatchedPort, Use.Volatile});
    }
    return std::move(Found);
  }

private:
  /// Memory that wants a hint is followed whatever its shape. It needs one, or the solver would
  /// pass over the pointers that are stored in it.
  void solve(ShapeTable &Table) {
    SmallVector<std::tuple<Variable *, Blame, const Shape *>, 8> Before;
    for (auto [Number, Port] : enumerate(Top.Ports)) {
      Variable *Var = Vars.find(Port.StandIn);
      NumberOf[Var] = Number;
      Before.emplace_back(Var, Var->Packed, Var->Current);
      Var->Current = Var->Current ? Var->Current : Table.opaque(1);
      if (is_contained({Reason::Requested, Reason::UnknownLayout}, Var->Packed.Why))
        Var->Packed = {};
      Found.Ports[Number].Exposed = Var->Packed;
      Var->WantsHint = true;
    }
    Points.solve(Graph, Region(Graph), Table);
    for (const Object &Own : Points.latestObjects())
      if (Own.Escaped)
        expose(useOf(Own), Own.Escaped);
    for (auto [Var, Packed, Current] : Before) {
      Var->Current = Current;
      Var->Packed = Packed;
      Var->WantsHint = false;
    }
  }

  /// Null for anything but a port.
  PortUsage *useOf(const Object &Own) {
    const auto Number = NumberOf.find(Own.Var);
    return Number == NumberOf.end() ? nullptr : &Found.Ports[Number->second];
  }

  static void expose(PortUsage *Use, Blame Cause) {
    if (Use && !Use->Exposed)
      Use->Exposed = Cause;
  }

  void noteAccess(const Access &A, const Address &At) {
    for (const Target &T : Points[At.Node].Targets) {
      PortUsage *Use = useOf(*T.In);
      if (!Use)
        continue;
      const Interval Reach = possibleReach(T, *At.Steps, A.length());
      Use->Reach = Use->Reach.value_or(Reach).hull(Reach);
      const TopPort &Port = Top.Ports[NumberOf[T.In->Var]];
      if (A.Does == Access::Kind::Release)
        expose(Use, {Reason::ForeignCall, A.At});
      else if (A.At->isVolatile() && !Port.IsPrivate && !isVolatileForConvenience(*A.At, Port))
        Use->Volatile = A.At;
    }
  }

  SmallSetVector<PortUsage *, 2> portsAt(NodeId Node) {
    SmallSetVector<PortUsage *, 2> Ports;
    for (const Target &T : Points[Node].Targets)
      if (PortUsage *Use = useOf(*T.In))
        Ports.insert(Use);
    return Ports;
  }

  /// Copies keep only whether two addresses inside them are equal. So a port is exposed if another
  /// pointer may mark a place in it: it is ordered against that, or a walk stops there. Where both
  /// sides may be the same port, as in a shared helper, the simulation checks which it is.
  void noteComparison(const Comparison &C) {
    const NodeId Sides[] = {Graph.Flows[C.FirstFlow].From.Node,
                            Graph.Flows[C.FirstFlow + 1].From.Node};
    const SmallSetVector<PortUsage *, 2> All = portsAt(C.Meeting);
    for (PortUsage *Use : All)
      Use->IsTested = true;
    if (All.empty() || haveSameOrigin(C.Left, C.Right))
      return;
    const bool IsEquality = isa<ICmpInst>(C.At) && cast<ICmpInst>(C.At)->isEquality();
    const bool Walks = any_of(Points[C.Meeting].Targets, [&](const Target &T) {
      return useOf(*T.In) && possibleReach(T, {}, 0).Max >= T.In->Space->Size;
    });
    auto IsOnlyAnEnd = [](const PortUsage *Use) { return !Use->Reach; };
    const bool MarksPlace = !IsEquality || (Walks && (endsLoop(*C.At) || any_of(All, IsOnlyAnEnd)));
    for (const unsigned Side : {0, 1}) {
      const SmallSetVector<PortUsage *, 2> Others = portsAt(Sides[1 - Side]);
      for (PortUsage *Use : portsAt(Sides[Side])) {
        if (Others.size() == Others.count(Use) && !Points[Sides[1 - Side]].MayBeRaw)
          continue;
        Use->IsCompared = true;
        if (!isEntryPoint(*Top.Flat))
          C.At->setMetadata(BetweenPorts, MDNode::get(C.At->getContext(), {}));
        if (MarksPlace && !Others.contains(Use))
          expose(Use, {Reason::ComparedPort, C.At});
      }
    }
  }

  void noteRetained(const Object &Own) {
    if (Own.Var->Home != Variable::Kind::Global && Own.Var->Home != Variable::Kind::Heap)
      return;
    for (const NodeId Holder : Own.Holders)
      if (Holder != NoNode)
        for (PortUsage *Use : portsAt(Holder))
          expose(Use, {Reason::RetainedPort, Own.Var->Storage});
  }

  /// The functions that each indirect call can reach, if they are all known.
  DenseMap<const CallBase *, SmallVector<Function *, 2>> findIndirectCallees() const {
    DenseMap<unsigned, SmallVector<Function *, 2>> Members;
    for (auto [Index, Own] : enumerate(Graph.Interfaces))
      if (Own.Owner)
        Members[Points.groupOf(Index)].push_back(Own.Owner);
    DenseMap<const CallBase *, SmallVector<Function *, 2>> Callees;
    for (const CallSite &Call : Graph.Calls)
      if (Call.Callee != NoNode && !Points.isFixed(Call.Interface))
        Callees[Call.At] = Members.lookup(Points.groupOf(Call.Interface));
    return Callees;
  }

  /// The first place at which the kernel lets code run that the wrapper cannot check.
  Blame findObserver() {
    const Module &M = *Top.Flat->getParent();
    const TargetLibraryInfoImpl Library{Triple(M.getTargetTriple())};
    const auto Indirect = findIndirectCallees();
    SetVector<Function *> Checked;
    Checked.insert(Top.Flat);
    auto Enter = [&](Value *Callee) {
      auto *F = dyn_cast<Function>(Callee);
      if (F && runsOwnBody(*F))
        Checked.insert(F);
      return Checked.contains(F);
    };
    auto IsChecked = [&](CallBase &Call) {
      if (const auto Known = Indirect.find(&Call); Known != Indirect.end())
        return all_of(Known->second, Enter);
      if (Enter(Call.getCalledOperand()) || Call.hasFnAttr(FailingExitAttribute))
        return true;
      const bool IsHarmless = keepsToItsArguments(Call, Library);
      const StringRef Name = Call.getCalledOperand()->getName();
      Found.MayThrow |= !Call.doesNotThrow() &&
                        (!IsHarmless || Name.starts_with("_Z") || Name.starts_with("__cxa_") ||
                         Name.starts_with("rm_struct.stream."));
      if (!Name.ends_with("atexit"))
        for_each(Call.args(), Enter);
      Value *Comparator = libraryCallOf(Call).Comparator;
      return IsHarmless && (!Comparator || Enter(Comparator));
    };
    // A GPU has no C library for the checks to use.
    Blame First = isForGPU(M) ? Blame{Reason::UncheckedTarget, nullptr} : Blame();
    for (size_t Next = 0; Next < Checked.size(); ++Next)
      for (Instruction &I : instructions(Checked[Next]))
        if ((isa<CallBase>(I) ? !IsChecked(cast<CallBase>(I)) : synchronisesThreads(I)) && !First)
          First = {Reason::WatchedPort, &I};
    return First;
  }

  const FlowGraph &Graph;
  Variables &Vars;
  const TopFunction &Top;
  const Function *Wrapper;
  PointsTo Points;
  DenseMap<const Variable *, unsigned> NumberOf;
  KernelUses Found;
};

} // namespace

KernelUses findPortUses(const FlowGraph &Graph, Variables &Vars, const TopFunction &Top,
                        ShapeTable &Table) {
  return Top.Flat ? PortFollower(Graph, Vars, Top).run(Table) : KernelUses();
}

} // namespace rmstruct
