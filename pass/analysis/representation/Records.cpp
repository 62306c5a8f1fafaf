//===- Records.cpp - Choose the record that each pointer is used as -------===//
//
// A target starts with the leaf that it is in as its scope. Each use lifts the
// scope until it holds what the use touches, and lifts it in the pointers that
// the target came through as well.
//
//===----------------------------------------------------------------------===//

#include "analysis/pointsto/Lattice.h"
#include "analysis/representation/Origins.h"
#include "analysis/representation/View.h"

#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The depth down to which \p Left and \p Right are in the same instance of the same node.
unsigned commonDepth(const Location &Left, const Location &Right) {
  unsigned Depth = 0;
  for (auto [A, B] : drop_begin(zip(Left.Trail, Right.Trail))) {
    if (A.FirstLeaf != B.FirstLeaf || !A.Index.isConstant() || !B.Index.isConstant() ||
        A.Index.Constant != B.Index.Constant)
      break;
    ++Depth;
  }
  return Depth;
}

bool mayBePastVariable(const Location &Where, const Object &In) {
  if (Where.depth() == 0 || Where.start() + Where.Inner.range().Min > 0 || Where.Fence)
    return false;
  return Where.Trail[1].Index.range().Max >= (In.Var->IsOpen ? 1 : In.Space->count());
}

/// \p Where as seen from its record: at the root, or at its fence if that lies inside.
Location withinRecord(const Location &Where, unsigned Record, const Shape *Space) {
  Location Whole = Where;
  Whole.widenTo(std::max(Record, Where.Fence));
  Location Seen(Space);
  if (Space->isArray())
    Seen.enterElement(0, 0);
  const Level &Top = Whole.Trail[Record];
  for (const Level &Below : drop_begin(Whole.Trail, Record + 1))
    Seen.Trail.push_back(
        {Below.Node, Below.Start - Top.Start, Below.FirstLeaf - Top.FirstLeaf, Below.Index});
  Seen.Fence = Where.Fence > Record ? Seen.depth() : 0;
  Seen.Element = Seen.Fence ? Where.Element : 0;
  Seen.Inner = Whole.Inner.within(Whole.Inner.range());
  return Seen;
}

class RecordChooser {
public:
  explicit RecordChooser(Round &R) : R(R), Work(R.Points.size()) {}

  void run() {
    for (NodeId Node : R.leaders())
      for (auto [T, S] : zip_equal(targetsOf(Node), R.Scopes[Node])) {
        const unsigned Depth = T.Where.depth();
        S = {Depth, bytesOf(T.Where, {0, 1}, Depth)};
        Work.insert(Node);
      }
    for (const Access &A : R.accesses()) {
      addAccess(A, A.Where);
      if (A.Does == Access::Kind::Copy)
        addAccess(A, A.Source);
    }
    for (const Comparison &C : R.comparisons())
      addComparison(C);
    for (const Hint &H : R.hints())
      addHint(H);
    while (!Work.empty())
      passBack(Work.pop());
    for (NodeId Node : R.leaders())
      if (!R.Points[Node].Targets.empty() && !R.viewOf(Node).Own)
        makeView(Node);
  }

private:
  ArrayRef<Target> targetsOf(NodeId Node) const { return R.Points[Node].Targets; }

  const Shape *recordOf(NodeId Node, unsigned Index) const {
    const Target &T = targetsOf(Node)[Index];
    return T.Where.Trail[recordDepth(T, R.Scopes[Node][Index])].Node;
  }

  void lift(NodeId Node, unsigned Index, Scope To) {
    Scope &S = R.Scopes[Node][Index];
    if (To.Depth >= S.Depth && S.Touched.contains(To.Touched) && S.Leaves >= To.Leaves)
      return;
    S.cover(To);
    Work.insert(Node);
  }

  void liftToDepth(NodeId Node, unsigned Index, unsigned Depth) {
    const Location &Where = targetsOf(Node)[Index].Where;
    lift(Node, Index, {Depth, bytesOf(Where, {0, 1}, Depth)});
  }

  void addAccess(const Access &A, const Address &At) {
    const NodeId Node = R.Points.leader(At.Node);
    if (R.viewOf(Node).Own)
      return;
    for (auto [Index, T] : enumerate(targetsOf(Node))) {
      if (A.Does == Access::Kind::Release)
        lift(Node, Index, {0, {0, T.In->Space->Size}, true});
      else
        lift(Node, Index, scopeOfAccess(T, *At.Steps, A.length()));
    }
  }

  /// Pointers into one leaf of one element compare as they are. Others need the record they share.
  void addComparison(const Comparison &C) {
    const NodeId Node = R.Points.leader(C.Meeting);
    if (R.isRaw(Node))
      return;
    const OverlapKey KeyOf(targetsOf(Node), {});
    auto ObjectsOf = [&](unsigned Side) {
      SmallPtrSet<const void *, 8> Objects;
      for (const Target &T : targetsOf(R.Graph.Flows[C.FirstFlow + Side].From.Node))
        Objects.insert(KeyOf(T));
      return Objects;
    };
    const SmallPtrSet<const void *, 8> Left = ObjectsOf(0);
    const SmallPtrSet<const void *, 8> Right = ObjectsOf(1);
    MapVector<const void *, SmallVector<unsigned, 2>> Shared;
    for (auto [Index, T] : enumerate(targetsOf(Node))) {
      if (Left.contains(KeyOf(T)) && Right.contains(KeyOf(T)))
        Shared[KeyOf(T)].push_back(Index);
      else if (mayRebuildAddress(*C.At))
        R.Conflicts.push_back({T.In->isSummary() ? Node : T.In->Node,
                               {Reason::AddressAsInteger, C.At},
                               nullptr,
                               {},
                               true});
    }
    const bool IsEquality = isa<ICmpInst>(C.At) && cast<ICmpInst>(C.At)->isEquality();
    const bool SameOrigin = !Shared.empty() && haveSameOrigin(C.Left, C.Right);
    for (ArrayRef<unsigned> Indices : make_second_range(Shared)) {
      auto Locations = map_range(
          Indices, [&](unsigned I) -> const Location & { return targetsOf(Node)[I].Where; });
      // The end of one piece may be the start of another.
      auto MayBeEnd = [&](const Location &P) {
        return mayBePastVariable(P, *targetsOf(Node)[Indices.front()].In);
      };
      if (IsEquality && all_of(Locations, std::mem_fn(&Location::isSolid)) &&
          (all_equal(map_range(Locations, std::mem_fn(&Location::firstLeaf))) ||
           none_of(Locations, MayBeEnd)))
        continue;
      const bool InOwnFence =
          SameOrigin && all_of(Locations, [](const Location &P) { return P.Fence; });
      unsigned Depth = ~0U;
      for (const Location &Where : Locations)
        Depth = std::min(Depth, commonDepth(Where, *Locations.begin()));
      for (auto [Index, Where] : zip_equal(Indices, Locations))
        liftToDepth(Node, Index, InOwnFence ? std::max(Depth, Where.Fence) : Depth);
    }
  }

  /// The distance between two variables can be added to one to reach the other.
  static bool mayRebuildAddress(const Instruction &I) {
    return !isa<ICmpInst>(I) && !all_of(I.users(), [](const User *U) {
      return isa<ICmpInst>(U) || (isa<PossiblyExactOperator>(U) && cast<Instruction>(U)->isExact());
    });
  }

  /// A parameter that is used as its first field alone is still named as a pointer to the record.
  void addHint(const Hint &H) {
    const NodeId Node = R.Points.leader(H.Node);
    const Pointer &P = R.Points[Node];
    if (P.Targets.empty() || P.MayBeRaw || P.Pinned ||
        !isa_and_nonnull<Argument>(R.Graph.Nodes[H.Node].Origin) || !H.Pointee->isRecord() ||
        H.isDisplaced() || !Hinted.insert({Node, H.Pointee}).second)
      return;
    SmallVector<unsigned, 4> Depths;
    for (const Target &T : P.Targets) {
      const std::optional<unsigned> Depth = ancestorLike(T.Where, H.Pointee, T.Where.depth());
      if (!Depth || !T.Where.Inner.isZero() || T.Where.Trail[*Depth].Start != T.Where.start() ||
          T.Where.Fence > *Depth ||
          !all_of(drop_begin(T.Where.Trail, *Depth + 1), [](auto &L) { return L.Index.isZero(); }))
        return;
      Depths.push_back(*Depth);
    }
    for (auto [Index, Depth] : enumerate(Depths))
      liftToDepth(Node, Index, Depth);
  }

  static std::optional<unsigned> ancestorLike(const Location &Where, const Shape *Like,
                                              unsigned From) {
    for (unsigned Depth = From; Depth > 0; --Depth)
      if (Where.Trail[Depth].Node->Layout == Like->Layout)
        return Depth;
    return std::nullopt;
  }

  /// The target whose record is the finest of the largest.
  unsigned masterOf(NodeId Node) const {
    auto Rank = [&](unsigned Index) {
      const Shape *Record = recordOf(Node, Index);
      return std::tuple(!Record->isLeaf(), Record->Size, Record->NumLeaves);
    };
    unsigned Best = 0;
    for (unsigned Index : seq<unsigned>(targetsOf(Node).size()))
      Best = Rank(Index) > Rank(Best) ? Index : Best;
    return Best;
  }

  void passBack(NodeId Node) {
    if (R.viewOf(Node).Own)
      return;
    if (const Shape *Master = recordOf(Node, masterOf(Node)); !Master->isLeaf())
      for (auto [Index, T] : enumerate(targetsOf(Node)))
        if (recordOf(Node, Index)->Layout != Master->Layout)
          if (auto Depth = ancestorLike(T.Where, Master, R.Scopes[Node][Index].Depth))
            liftToDepth(Node, Index, *Depth);

    for (unsigned FlowIndex : R.flowsInto(Node)) {
      const Address &From = R.Graph.Flows[FlowIndex].From;
      const NodeId Source = R.Points.leader(From.Node);
      if (R.viewOf(Source).Own)
        continue;
      for (auto [Index, T] : enumerate(targetsOf(Source))) {
        Scope Needed = R.Scopes[Source][Index];
        const Travel Done = forEachLanding(T.Where, *From.Steps, [&](const Location &Landed) {
          const SmallVector<unsigned, 2> Found = R.Points.findTargets(Node, *T.In, Landed);
          if (Found.empty() && !(Node < R.Graph.Nodes.size() && R.Graph.Nodes[Node].Classes))
            Needed.cover({0, {0, T.In->Space->Size}});
          for (unsigned At : Found)
            Needed.cover(R.Scopes[Node][At]);
        });
        lift(Source, Index, Needed);
        if (const Interval Reach = Done.reach({1, 1}); !From.Steps->empty()) {
          const unsigned Depth = scopeOf(T.Where, Reach, Done.Left);
          lift(Source, Index, {Depth, bytesOf(T.Where, Reach, Depth), Done.Left});
        }
      }
    }
  }

  /// Pieces are aligned for their own type, and no better.
  void limitAlignment(NodeId Node) {
    MaybeAlign &Limit = R.viewOf(Node).AlignmentLimit;
    for (const Target &T : targetsOf(Node)) {
      const Location &At = T.Where;
      const Align Known = commonAlignment(commonAlignment(At.node()->Alignment, At.Inner.Constant),
                                          At.Inner.stride());
      if (At.depth() > 0 || T.In->Space->HasPointers)
        Limit = std::min(Limit.value_or(Known), Known);
    }
  }

  void makeView(NodeId Node) {
    const Pointer &P = R.Points[Node];
    const unsigned Master = masterOf(Node);
    const Shape *Record = recordOf(Node, Master);
    if (Record->isLeaf())
      return limitAlignment(Node);

    View &Made = R.viewOf(Node);
    bool Steps = false;
    bool Leaves = false;
    Made.IsUniform = Made.SharesArrays = !P.MayBeRaw;
    for (auto [Index, T, S] : enumerate(P.Targets, R.Scopes[Node])) {
      Steps |= recordDepth(T, S) > S.Depth;
      Leaves |= S.Leaves;
      if (recordOf(Node, Index)->Layout != Record->Layout) {
        Made.IsUniform = false;
        Made.SharesArrays &=
            recordOf(Node, Index)->isRecord() && recordOf(Node, Index)->isPrefixOf(*Record);
        Made.AlignmentLimit = Align(1);
      }
    }
    Made.Form = View::Kind::Tuple;
    Made.Record = Record;
    const bool Agree = placeInRecord(Node, Master, Steps ? R.Table.open(Record) : Record, Leaves);
    if (P.Pinned)
      R.Conflicts.push_back({Node, P.Pinned});
    else if (!Made.IsUniform && (Steps || Made.HasCursor || !Agree))
      R.Conflicts.push_back({Node, {Reason::MixedLayouts, originOf(Node)}});
  }

  /// Joins the targets' offsets in their records. Returns whether their fences agree.
  bool placeInRecord(NodeId Node, unsigned Master, const Shape *Space, bool Leaves) {
    View &Made = R.viewOf(Node);
    auto LocationOf = [&](unsigned Index) {
      const Target &T = targetsOf(Node)[Index];
      return withinRecord(T.Where, recordDepth(T, R.Scopes[Node][Index]), Space);
    };
    const unsigned RecordDepth = Space->isArray() ? 1 : 0;
    Made.Where = LocationOf(Master);
    Location Unfenced = Made.Where;
    Unfenced.widenTo(RecordDepth);
    bool Agree = true;
    for (unsigned Index : seq<unsigned>(targetsOf(Node).size())) {
      if (recordOf(Node, Index)->isLeaf())
        continue;
      Location Other = LocationOf(Index);
      if (recordOf(Node, Index)->Layout != Made.Record->Layout) {
        Agree &= !Other.Fence && !Made.Where.Fence && Other.Inner.isConstant();
        continue;
      }
      Agree &= Other.Fence == Made.Where.Fence && Other.Element == Made.Where.Element &&
               commonDepth(Other, Made.Where) == Other.depth();
      Made.Where.Inner = hull(Made.Where.Inner, Other.Inner);
      Other.widenTo(RecordDepth);
      Unfenced.Inner = hull(Unfenced.Inner, Other.Inner);
    }
    // A cursor's range is too coarse to tell which uses leave a fence.
    Agree &= Made.Where.Inner.isConstant() || !Made.Where.Fence || !Leaves;
    if (!Agree) {
      Made.Where = Unfenced;
      // The end of one record is kept as the start of the next.
      if (Space->isArray() && !Unfenced.fits(1))
        Made.Where.Inner = hull(Unfenced.Inner, Unfenced.Inner + Made.Record->Size)
                               .within({0, Made.Record->Size - 1});
    }
    if (any_of(targetsOf(Node), [](const Target &T) { return T.Where.After == Beyond::Tail; }))
      Made.Where.After = Beyond::Tail;
    Made.HasCursor = !Made.Where.Inner.isConstant();
    return Agree;
  }

  const Value *originOf(NodeId Node) const {
    ArrayRef<unsigned> Flows = R.flowsInto(Node);
    return Flows.empty() ? nullptr : R.Graph.Flows[Flows.back()].At;
  }

  Round &R;
  Worklist Work;
  DenseSet<std::pair<NodeId, const Shape *>> Hinted;
};

} // namespace

Scope scopeOfAccess(const Target &T, const AccessPath &Steps, const Offset &Length) {
  Location End = T.Where;
  Travel Done = End.follow(Steps);
  End.makeRoom(Length);
  Done.noteFence(End.Fence);
  Interval Reach = Done.reach(Length.range());
  // No access leaves a variable.
  if (!T.In->Var->IsOpen)
    Reach = Reach.clampedTo(-T.Where.rangeAt(0) + Interval{0, T.In->Space->Size});
  const unsigned Depth = scopeOf(T.Where, Reach, Done.Left);
  return {Depth, bytesOf(T.Where, Reach, Depth), Done.Left};
}

void chooseRecords(Round &R) { RecordChooser(R).run(); }

} // namespace rmstruct
