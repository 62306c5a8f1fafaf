//===- Usage.cpp - Try every access and flow, and see which leaves it needs ===//

#include "analysis/liveness/Usage.h"

#include "analysis/pointsto/Lattice.h"
#include "analysis/representation/Projection.h"
#include "support/AddressSpaces.h"
#include "support/StructAssignments.h"
#include "support/Types.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr uint8_t UseContents = UseRead | UseWrite;

bool isPadding(const View &V, unsigned Leaf) {
  return !V.Record->isLeaf() && V.Record->leaves()[Leaf].Node->IsPadding;
}

bool mayBeMember(const View &V, unsigned Leaf) {
  return isPadding(V, Leaf) && V.Record->leaves()[Leaf].Node->MayBeMember;
}

/// A loop over the bytes of numbers looks at the layout, and is no choice among fields.
bool readsRepresentation(Location At) {
  At.widenTo(At.Fence);
  At.Inner = At.Inner.range().isBounded() ? At.Inner.range().Min : At.Inner.Constant;
  At.narrow(1);
  return !At.node()->isLeaf() || !stripArrays(At.node()->Type)->isIntegerTy(8);
}

bool isLocal(const View &V) { return V.Own && V.Own->Var->Home == Variable::Kind::Stack; }

/// Whether the variable of \p V needs no piece for a field that nothing reads. One that nothing
/// reads at all is there for a debugger, and one with an annotation for another tool.
bool dropsUnreadFields(const View &V) {
  if (!V.isTuple() || none_of(V.Cells, std::mem_fn(&Cell::IsNeeded)))
    return false;
  const Value *Storage = V.Own->Var->Storage;
  if (const auto *Global = dyn_cast<GlobalVariable>(Storage))
    return !Global->getParent()->getNamedGlobal("llvm.global.annotations");
  return isLocal(V) && none_of(Storage->users(), [](const User *U) {
           const auto *Call = dyn_cast<IntrinsicInst>(U);
           return Call && Call->getIntrinsicID() == Intrinsic::var_annotation;
         });
}

class UsageChecker {
public:
  UsageChecker(Round &R, const BitVector &Unfit) : R(R), Unfit(Unfit), Work(R.Points.size()) {}

  void run(const Function *Top) {
    if (Top)
      Assignments.emplace(*Top->getParent());
    for (NodeId Node : R.leaders())
      seed(Node);
    if (R.Graph.InterfaceOf.contains(Top))
      keepAllPorts(*Top);
    for (const Comparison &C : R.comparisons())
      if (isFit(C.Meeting))
        checkComparison(C);
    for (const Access &A : R.accesses())
      if (isFit(A.Where.Node) && isFit(A.Source.Node))
        check(A);
    for (const Flow &F : R.flows())
      if (isFit(F.To))
        checkByValue(F);
    while (!Work.empty())
      for (unsigned Index : R.flowsInto(Work.pop()))
        if (const Flow &F = R.Graph.Flows[Index]; isFit(F.To))
          checkFlow(F);
    while (!NewlyNeeded.empty())
      for (Cell *Source : CopiedFrom.lookup(NewlyNeeded.pop_back_val()))
        need(*Source);
  }

private:
  bool isFit(NodeId Node) const { return Node == NoNode || !Unfit[Node]; }

  /// Only a kernel's ports ask which kind of write it is.
  Usage useOfWrite(const Access &A) const {
    return Assignments && !Assignments->contains(*A.At) ? Usage(UseWrite | UseBytes) : UseWrite;
  }

  void need(Cell &Own) {
    if (!std::exchange(Own.IsNeeded, true))
      NewlyNeeded.push_back(&Own);
  }

  /// Null unless \p V is the view of a variable itself.
  Cell *ownCell(const View &V, unsigned Leaf) const {
    return V.Own ? &R.viewOf(*V.Own).Cells[Leaf] : nullptr;
  }

  /// The source of a copy is needed as far as its target is.
  void noteCopy(const Access &A, const View &To, unsigned Written, const View &From,
                unsigned Read) {
    if (A.At->isVolatile() && To.Own)
      need(*ownCell(To, Written));
    if (From.Own && isLocal(To) && To.Cells[Written].Holder == NoNode)
      CopiedFrom[ownCell(To, Written)].push_back(ownCell(From, Read));
    else if (From.Own)
      need(*ownCell(From, Read));
  }

  /// \p Node is the one that \p V was reached through.
  void mark(NodeId Node, const View &V, unsigned Leaf, uint8_t Use) {
    uint8_t &Marked = R.isRaw(Node) ? R.useOfPlain(Node)
                                    : (V.Own ? R.viewOf(*V.Own) : R.viewOf(Node)).Cells[Leaf].Use;
    if ((Marked & Use) == Use)
      return;
    Marked |= Use;
    if (!V.Own)
      Work.insert(R.Points.leader(Node));
  }

  void observe(const View &V, unsigned Leaf) {
    if (isPadding(V, Leaf))
      R.Padding.Observed.push_back(V.Cells[Leaf].Id);
  }

  void seed(NodeId Node) {
    const View &V = R.viewOf(Node);
    if (V.isPlain())
      mark(Node, V, 0, UseAddress | (R.Points[Node].Escapes ? UseContents : 0));
    // A cursor is never left without a lane to count from.
    if (V.isTuple() && V.HasCursor)
      mark(Node, V, keyLeafOf(V), UseAddress);
  }

  void keepAllPorts(const Function &Top) {
    // A field that is only read is passed by value, as the host of a GPU must pass it.
    auto UseOf = [&](NodeId Port) {
      const auto *Param = dyn_cast<Argument>(R.Graph.Nodes[Port].Origin);
      return isEntryPoint(Top) && Param && Param->hasByValAttr() ? UseRead : UseAddress;
    };
    for (NodeId Port : R.Graph.Interfaces[R.Graph.InterfaceOf.lookup(&Top)].Parameters)
      if (Port != NoNode && R.viewOf(Port).isTuple())
        for (unsigned Leaf : seq<unsigned>(R.viewOf(Port).Cells.size()))
          if (!isPadding(R.viewOf(Port), Leaf))
            mark(Port, R.viewOf(Port), Leaf, UseOf(Port));
  }

  void checkComparison(const Comparison &C) {
    const View &V = R.viewOf(C.Meeting);
    if (!V.isTuple())
      return;
    mark(C.Meeting, V, keyLeafOf(V), UseAddress);
    observe(V, keyLeafOf(V));
    if (!V.IsUniform && !isa<ICmpInst>(C.At))
      R.Conflicts.push_back({C.Meeting, {Reason::MixedLayouts, C.At}});
  }

  void fail(const Access &A, const Address &At, Reason Why) {
    R.Conflicts.push_back({At.Node, {Why, A.At}, &*At.Steps, A.length()});
  }

  void checkLoadOrStore(const Access &A) {
    const bool IsLoad = A.Does == Access::Kind::Load;
    const int64_t Width = A.length().Constant;
    if (const View &V = R.viewOf(A.Where.Node); V.isPlain())
      return mark(A.Where.Node, V, 0, IsLoad ? UseRead : useOfWrite(A));
    const size_t FirstPart = R.Padding.Parts.size();
    Cutter Pools;
    bool Branched = false;
    forEachLocation(R, Pools, A.Where, nullptr, [&](const ViewedLocation &P) {
      Cutter Cut;
      Cut.resolve(P.At, Width, [&](const Location &Resolved) {
        Cut.cut(Resolved, Width, false,
                [&](const Location &Part, const Offset &Within, int64_t Size) {
                  const unsigned Leaf = Part.firstLeaf();
                  mark(A.Where.Node, *P.Through, Leaf, IsLoad ? UseRead : useOfWrite(A));
                  if (P.Through->Own && (IsLoad || A.At->isVolatile()))
                    need(*ownCell(*P.Through, Leaf));
                  // Unlike a volatile copy, this says exactly which bytes are touched.
                  if (A.At->isVolatile())
                    observe(*P.Through, Leaf);
                  if (isPadding(*P.Through, Leaf))
                    R.Padding.Parts.push_back({A.At, P.Through->Cells[Leaf].Id, Within.Constant,
                                               Size, mayBeMember(*P.Through, Leaf)});
                });
      });
      Branched |= Cut.branched();
      if (Cut.assumed() && !P.Through->SharesArrays)
        fail(A, A.Where, Reason::MixedLayouts);
      else if (Cut.failed() || (Cut.branched() && Width == 1 && readsRepresentation(P.At)))
        fail(A, A.Where, Reason::BytesObserved);
    });
    if (Pools.failed())
      R.Conflicts.push_back({A.Where.Node, {Reason::TooTangled, A.At}, nullptr, {}, true});
    // What one case stores to padding, another stores to a field.
    if (!IsLoad && (Branched || Pools.branched()))
      R.Padding.Parts.resize(FirstPart);
  }

  void checkFill(const Access &A) {
    if (R.isRaw(A.Where.Node))
      return mark(A.Where.Node, R.viewOf(A.Where.Node), 0, useOfWrite(A));
    Cutter Cut;
    forEachLocation(R, Cut, A.Where, nullptr, [&](const ViewedLocation &P) {
      Cut.spans(P.At, A.length(), [&](const Span &Part, const Offset &) {
        mark(A.Where.Node, *P.Through, Part.Leaf, useOfWrite(A));
        if (P.Through->Own && A.At->isVolatile())
          need(*ownCell(*P.Through, Part.Leaf));
      });
    });
    if (Cut.failed() || (Cut.assumed() && !R.viewOf(A.Where.Node).SharesArrays))
      fail(A, A.Where, Reason::MixedLayouts);
  }

  void checkCopy(const Access &A) {
    if (R.isRaw(A.Where.Node) && R.isRaw(A.Source.Node)) {
      mark(A.Where.Node, R.viewOf(A.Where.Node), 0, useOfWrite(A));
      return mark(A.Source.Node, R.viewOf(A.Source.Node), 0, UseRead);
    }
    const bool Overlaps = mayOverlap(R, A);
    Cutter Cut;
    forEachLocation(R, Cut, A.Where, nullptr, [&](const ViewedLocation &To) {
      forEachLocation(R, Cut, A.Source, nullptr, [&](const ViewedLocation &From) {
        Cut.copy(To.At, From.At, A.length(), Overlaps,
                 [&](const Span &Target, const Span &Source, const Offset &) {
                   mark(A.Where.Node, *To.Through, Target.Leaf, useOfWrite(A));
                   mark(A.Source.Node, *From.Through, Source.Leaf, UseRead);
                   noteCopy(A, *To.Through, Target.Leaf, *From.Through, Source.Leaf);
                   if (isPadding(*From.Through, Source.Leaf))
                     R.Padding.Copies.emplace_back(From.Through->Cells[Source.Leaf].Id,
                                                   To.Through->Cells[Target.Leaf].Id);
                 });
      });
    });
    auto IsMixed = [&](const Address &At) {
      const View &V = R.viewOf(At.Node);
      return V.isTuple() && ((Overlaps && !V.IsUniform) || (Cut.assumed() && !V.SharesArrays));
    };
    if (Cut.failed() || IsMixed(A.Where) || IsMixed(A.Source)) {
      fail(A, A.Where, Reason::UnlikeCopy);
      fail(A, A.Source, Reason::UnlikeCopy);
    }
  }

  void checkRelease(const Access &A) {
    const View &V = R.viewOf(A.Where.Node);
    for (unsigned Leaf : seq<unsigned>(V.Cells.size()))
      mark(A.Where.Node, V, Leaf, UseContents);
    if (!V.isTuple())
      return;
    Location Start = V.Where;
    Start.widenTo(0);
    auto IsAtItsAddress = [&](const Target &T) {
      return Start.Inner.isConstant() && Start.Inner.Constant == T.In->Var->Skew;
    };
    if (!V.IsUniform || !all_of(R.Points[A.Where.Node].Targets, IsAtItsAddress))
      R.Conflicts.push_back({A.Where.Node, {Reason::IrregularAllocation, A.At}});
  }

  void checkForeign(const Access &A) {
    const View &V = R.viewOf(A.Where.Node);
    mark(A.Where.Node, V, 0, A.Does == Access::Kind::ForeignRead ? UseRead : UseContents);
    // An atomic operation that is not aligned to its size needs a lock.
    if (A.At->isAtomic() && V.AlignmentLimit &&
        A.length().range().Max > int64_t(V.AlignmentLimit->value()))
      R.Conflicts.push_back({A.Where.Node, {Reason::AtomicAccess, A.At}, nullptr, {}, true});
  }

  /// Where `byval` stays, its alignment is part of the ABI and is assumed of the source too.
  void checkByValue(const Flow &F) {
    const MaybeAlign Limit = R.viewOf(F.To).AlignmentLimit;
    if (Limit && F.Operand && R.Points[F.To].Pinned)
      if (const auto *Call = dyn_cast<CallBase>(F.At);
          Call && Call->isByValArgument(F.Operand->getOperandNo()) &&
          *Limit < Call->getParamAlign(F.Operand->getOperandNo()).valueOrOne())
        R.Conflicts.push_back({F.To, {Reason::FixedSignature, Call}, nullptr, {}, true});
  }

  void check(const Access &A) {
    switch (A.Does) {
    case Access::Kind::Load:
    case Access::Kind::Store:
      return A.At ? checkLoadOrStore(A) : void();
    case Access::Kind::Fill:
      return checkFill(A);
    case Access::Kind::Copy:
      return checkCopy(A);
    case Access::Kind::Release:
      return checkRelease(A);
    case Access::Kind::ForeignRead:
    case Access::Kind::ForeignWrite:
      return checkForeign(A);
    }
  }

  NodeId tupleHolderOf(const Cell &C) const {
    return C.Holder != NoNode && R.viewOf(C.Holder).isTuple() ? C.Holder : NoNode;
  }

  /// Whether \p F may lead to the end of an array inside the record that it starts from.
  bool mayLandAtEnd(const Flow &F) const {
    const NodeId From = R.Points.leader(F.From.Node);
    bool AtEnd = false;
    for (auto [T, S] : zip_equal(R.Points[From].Targets, R.Scopes[From]))
      forEachLanding(T.Where, *F.From.Steps, [&](const Location &Landed) {
        AtEnd |= Landed.Fence > recordDepth(T, S) && !Landed.isSolid();
      });
    return AtEnd;
  }

  void checkFlow(const Flow &F) {
    const View &To = R.viewOf(F.To);
    if (To.isHandle() || R.Points[F.From.Node].isAlwaysNull())
      return;
    if (To.isPlain() && R.viewOf(F.From.Node).isPlain())
      return mark(F.From.Node, R.viewOf(F.From.Node), 0, R.useOfPlain(F.To));

    Cutter Cut;
    bool Works = true;
    forEachLocation(R, Cut, F.From, nullptr, [&](const ViewedLocation &From) {
      const View &Through = *From.Through;
      // Without the fence, the end of one array would be taken for the start of the next.
      Works &= From.At.Element != 0 || To.Record->Layout == Through.Record->Layout || Through.Own ||
               !mayLandAtEnd(F);
      Works &= project(Cut, From, To,
                       [&](const Projection &Made) {
                         for (const auto &[Leaf, Source] : Made.Leaves) {
                           const Cell &Wanted = To.Cells[Leaf];
                           const Cell &Given = Through.Cells[Source.Leaf];
                           Works &= !(Wanted.Use & UseContents) ||
                                    tupleHolderOf(Wanted) == tupleHolderOf(Given);
                           mark(F.From.Node, Through, Source.Leaf,
                                To.isPlain() ? R.useOfPlain(F.To) : Wanted.Use);
                           if (Through.Own)
                             need(*ownCell(Through, Source.Leaf));
                           if (isPadding(To, Leaf) || isPadding(Through, Source.Leaf))
                             R.Padding.Same.emplace_back(Wanted.Id, Given.Id);
                         }
                       }) &&
               Works;
    });
    // An initialiser has no place for a choice at run time.
    if (Works && !Cut.failed() && (F.At || !Cut.branched()))
      return;
    R.Conflicts.push_back({F.To, {Reason::MixedLayouts, F.At}});
    if (To.Record->isLeaf())
      R.Conflicts.push_back({F.From.Node, {Reason::MixedLayouts, F.At}, &*F.From.Steps, 1});
  }

  Round &R;
  const BitVector &Unfit;
  std::optional<StructAssignments> Assignments;
  Worklist Work;
  DenseMap<const Cell *, SmallVector<Cell *, 1>> CopiedFrom;
  SmallVector<Cell *, 16> NewlyNeeded;
};

class LaneAssigner {
public:
  LaneAssigner(Round &R, function_ref<bool(unsigned)> Live)
      : R(R), Live(Live), Index(R.Table.dataLayout().getIndexType(R.Table.context(), 0)) {}

  void assign(View &V) {
    if (V.isHandle() || std::exchange(V.HasLanes, true))
      return;
    ArrayRef<Leaf> Leaves = V.space()->leaves();
    V.Lanes.reserve(V.Own ? V.Cells.size() : count_if(V.Cells, std::mem_fn(&Cell::Use)));
    const bool KeepsAll = V.Own && !dropsUnreadFields(V);
    // A global keeps the fields that are written.
    auto IsWanted = [&](const Cell &Own) -> bool {
      return V.Own ? KeepsAll || Own.IsNeeded || (!isLocal(V) && (Own.Use & UseWrite)) : Own.Use;
    };
    for (auto [Number, Own, Part] : enumerate(V.Cells, Leaves)) {
      Own.FirstLane = V.Lanes.size();
      auto Add = [&](Type *Element, const std::string &Path) {
        V.Lanes.push_back(
            {static_cast<unsigned>(Number), Part.pieceType(Element), Part.Path + Path});
      };
      if (V.isPlain() || Own.Holder == NoNode) {
        if (V.isPlain() || (IsWanted(Own) && Live(Own.Id)))
          Add(nullptr, "");
      } else if (V.Own || Own.Use) {
        addHolder(R.viewOf(Own.Holder), V.Own || (Own.Use & UseContents), Add);
      }
      Own.NumLanes = V.Lanes.size() - Own.FirstLane;
    }
  }

private:
  /// The address of a holder alone is that of its first piece, which therefore always exists.
  void addHolder(View &Held, bool NeedsAll, function_ref<void(Type *, const std::string &)> Add) {
    if (Held.isHandle())
      return Add(Index, "");
    assign(Held);
    if (!NeedsAll || Held.numValues() == 0)
      return Add(nullptr, "");
    for (const Lane &Inner : Held.Lanes)
      Add(nullptr, Inner.Path);
    if (Held.HasCursor)
      Add(Index, ".offset");
  }

  Round &R;
  function_ref<bool(unsigned)> Live;
  Type *Index;
};

} // namespace

void checkUsage(Round &R, const Function *Top, const BitVector &Unfit) {
  UsageChecker(R, Unfit).run(Top);
}

bool mayOverlap(const Round &R, const Access &Copy) {
  if (!isa<MemMoveInst>(Copy.At))
    return false;
  const Pointer &To = R.Points[Copy.Where.Node];
  const Pointer &From = R.Points[Copy.Source.Node];
  const OverlapKey KeyOf(To.Targets, From.Targets);
  SmallPtrSet<const void *, 8> Written;
  for (const Target &T : To.Targets)
    Written.insert(KeyOf(T));
  return (To.MayBeRaw && From.MayBeRaw) ||
         any_of(From.Targets, [&](const Target &T) { return Written.contains(KeyOf(T)); });
}

unsigned keyLeafOf(const View &V) {
  if (V.IsUniform)
    return find_if(V.Record->leaves(), [](const Leaf &L) { return !L.Node->IsPadding; }) -
           V.Record->leaves().begin();
  Location At = V.Where;
  At.narrow(1);
  return At.firstLeaf();
}

void assignLanes(Round &R, function_ref<bool(unsigned)> Live) {
  LaneAssigner Assigner(R, Live);
  for (View &V : R.views())
    Assigner.assign(V);
}

} // namespace rmstruct
