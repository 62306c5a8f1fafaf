//===- Forms.cpp - Choose between tuples and handles in memory ------------===//
//
// A holder that holds a tuple becomes one holder for each lane. Where that has no
// end, as in a list, or is too much, the holder holds a handle, and so does every
// pointer that can reach it.
//
//===----------------------------------------------------------------------===//

#include "analysis/representation/View.h"

#include "analysis/objects/Marks.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxLanesInHolder = 512;
constexpr unsigned MaxPointerLevels = 64;
/// Handles must fit the narrowest index type, with room for arithmetic.
constexpr int64_t MaxHandle = int64_t(1) << 30;

bool isPool(const Variable &Var) {
  if (const auto *Global = dyn_cast<GlobalVariable>(Var.Storage))
    return !Global->isThreadLocal();
  return Var.Home == Variable::Kind::Stack && cast<AllocaInst>(Var.Storage)->isStaticAlloca() &&
         !Var.IsOpen;
}

class FormChooser {
public:
  explicit FormChooser(Round &R)
      : R(R), Widths(R.Points.size(), Unseen), NeedsOneWord(R.Points.size()),
        WantsOneWord(R.Points.size()), CannotBeHandle(R.Points.size()) {}

  void run() {
    for (NodeId Node : R.leaders())
      findHolders(Node);
    for (const Object &Own : R.Points.latestObjects())
      for (NodeId Holder : Own.Holders)
        if (Holder != NoNode)
          measure(R.Points.leader(Holder));
    findWantedHandles();
    if (NeedsOneWord.any() || WantsOneWord.any()) {
      findImpossibleHandles();
      spreadHandles();
      numberPools();
    }
    for (View &V : R.openViews())
      keepChangedHolders(V);
  }

private:
  static constexpr unsigned Unseen = 0;
  static constexpr unsigned InProgress = ~0U;

  NodeId holderOf(const Object &In, unsigned Leaf) const {
    return In.Holders[Leaf] == NoNode ? NoNode : R.Points.leader(In.Holders[Leaf]);
  }

  /// Gives each cell the holder that it has in the view's first target with that record.
  void findHolders(NodeId Node) {
    View &V = R.viewOf(Node);
    const Pointer &P = R.Points[Node];
    if (V.Own || R.isRaw(Node))
      return;
    V.Cells.resize(V.Record->NumLeaves);
    for (auto [T, S] : zip_equal(P.Targets, R.Scopes[Node])) {
      const Level &Record = T.Where.Trail[recordDepth(T, S)];
      if (V.isTuple() && Record.Node->Layout == V.Record->Layout) {
        for (auto [Index, Own] : enumerate(V.Cells))
          Own.Holder = holderOf(*T.In, Record.FirstLeaf + Index);
        return;
      }
    }
    auto HolderOfTarget = [&](const Target &T) { return holderOf(*T.In, T.Where.firstLeaf()); };
    if (!P.MayBeRaw && !P.Pinned && all_equal(map_range(P.Targets, HolderOfTarget)))
      V.Cells.front().Holder = HolderOfTarget(P.Targets.front());
  }

  /// An upper bound on the lanes of the pointers in \p Holder.
  unsigned measure(NodeId Holder) {
    if (Widths[Holder] == InProgress) {
      for (NodeId Link : make_range(find(Stack, Holder), Stack.end()))
        if (R.viewOf(Link).isTuple())
          NeedsOneWord.set(Link);
      return 1;
    }
    if (Widths[Holder] != Unseen)
      return Widths[Holder];
    Widths[Holder] = InProgress;
    Stack.push_back(Holder);
    uint64_t Width = Stack.size() > MaxPointerLevels ? MaxLanesInHolder + 1 : 0;
    for (const Cell &Own : R.viewOf(Holder).Cells)
      Width += Own.Holder == NoNode || Stack.size() > MaxPointerLevels ? 1 : measure(Own.Holder);
    Stack.pop_back();
    if (Width > MaxLanesInHolder && !R.Points[Holder].Targets.empty())
      NeedsOneWord.set(Holder);
    return Widths[Holder] = NeedsOneWord[Holder] ? 1 : Width;
  }

  bool isNarrowing(NodeId Node) const {
    return Node < R.Graph.Nodes.size() && R.Graph.Nodes[Node].Classes;
  }

  /// A tuple serves objects of several classes only where their fields happen to coincide.
  void findWantedHandles() {
    auto WantIfNumbered = [&](NodeId Node) {
      if (Node != NoNode && any_of(R.Points[Node].Targets,
                                   [](const Target &T) { return isNumbered(T.In->Var->Storage); }))
        WantsOneWord.set(R.Points.leader(Node));
    };
    for (const Object &Own : R.Points.latestObjects())
      for_each(Own.Holders, WantIfNumbered);
    for (const Comparison &C : R.comparisons())
      WantIfNumbered(C.Meeting);
    // A node's number says all that a pointer to each of its fields would.
    for (NodeId Node : R.leaders())
      if (R.viewOf(Node).isTuple() && !R.viewOf(Node).Own &&
          all_of(R.Points[Node].Targets,
                 [](const Target &T) { return isNumbered(T.In->Var->Storage); }))
        WantsOneWord.set(Node);
    for (const Flow &F : R.flows())
      if (isNarrowing(F.To) && !R.viewOf(F.From.Node).IsUniform)
        WantsOneWord.set(R.Points.leader(F.From.Node));
  }

  /// The end of one member may be the start of the next, and a handle would not say which.
  bool isAmbiguous(ArrayRef<Target> Targets) const {
    SmallDenseMap<const Object *, unsigned> Locations;
    for (const Target &T : Targets)
      ++Locations[T.In];
    return any_of(Targets,
                  [&](const Target &T) { return Locations[T.In] > 1 && !T.Where.isSolid(); });
  }

  void findImpossibleHandles() {
    SmallVector<NodeId, 32> Work;
    for (NodeId Node : R.leaders()) {
      const Pointer &P = R.Points[Node];
      if (P.MayBeRaw || P.Pinned ||
          any_of(P.Targets,
                 [](const Target &T) { return T.In->isSummary() || !isPool(*T.In->Var); }) ||
          isAmbiguous(P.Targets))
        Work.push_back(Node);
    }
    for (const Access &A : R.accesses())
      if (A.Does == Access::Kind::Release)
        Work.push_back(R.Points.leader(A.Where.Node));
    while (!Work.empty()) {
      const NodeId Node = Work.pop_back_val();
      if (CannotBeHandle[Node])
        continue;
      CannotBeHandle.set(Node);
      for (unsigned Index : R.flowsFrom(Node))
        Work.push_back(R.Points.leader(R.Graph.Flows[Index].To));
    }
  }

  void spreadHandles() {
    SmallVector<NodeId, 32> Work;
    for (NodeId Node : NeedsOneWord.set_bits()) {
      ArrayRef<unsigned> Stores = R.flowsInto(Node);
      const Value *Use = Stores.empty() ? nullptr : R.Graph.Flows[Stores.back()].At;
      const bool IsSummarised =
          any_of(R.Points[Node].Targets, [](const Target &T) { return T.In->isSummary(); });
      if (CannotBeHandle[Node])
        R.Conflicts.push_back({Node,
                               {IsSummarised ? Reason::TooTangled : Reason::UnpooledLinks, Use},
                               nullptr,
                               {},
                               true});
      else
        Work.push_back(Node);
    }
    WantsOneWord |= NeedsOneWord;
    for (NodeId Node : WantsOneWord.set_bits())
      if (CannotBeHandle[Node])
        R.Unnumbered.push_back(Node);
      else if (!NeedsOneWord[Node])
        Work.push_back(Node);
    while (!Work.empty()) {
      const NodeId Node = Work.pop_back_val();
      View &V = R.viewOf(Node);
      if (V.isHandle() || V.Own || R.Points[Node].Targets.empty())
        continue;
      V.Form = View::Kind::Handle;
      for (unsigned Index : R.flowsInto(Node))
        Work.push_back(R.Points.leader(R.Graph.Flows[Index].From.Node));
      // An index goes on as one as far as it can, but a parameter gets a port for each field.
      for (unsigned Index : R.flowsFrom(Node)) {
        const Flow &F = R.Graph.Flows[Index];
        const NodeId To = R.Points.leader(F.To);
        const bool IsArgument = isa_and_nonnull<CallBase, InsertValueInst>(F.At);
        if (!CannotBeHandle[To] && !IsArgument &&
            (R.viewOf(To).isTuple() || !F.Operand || isNarrowing(To)))
          Work.push_back(To);
      }
    }
    // A handle reaches each target on its own terms, so their records need not agree.
    erase_if(R.Conflicts, [&](const Conflict &C) { return R.viewOf(C.Node).isHandle(); });
  }

  void numberPools() {
    EquivalenceClasses<NodeId> Connected;
    auto Handles = make_filter_range(R.leaders(), [&](NodeId N) { return R.viewOf(N).isHandle(); });
    for (NodeId Node : Handles) {
      Connected.insert(Node);
      for (unsigned Index : R.flowsInto(Node))
        if (const NodeId From = R.Graph.Flows[Index].From.Node; R.viewOf(From).isHandle())
          Connected.unionSets(Node, R.Points.leader(From));
    }
    MapVector<NodeId, Numbering *> Numbers;
    for (NodeId Node : Handles) {
      Numbering *&Shared = Numbers[Connected.getLeaderValue(Node)];
      Shared = Shared ? Shared : &R.Numberings.emplace_back();
      R.viewOf(Node).Numbers = Shared;
      for (const Target &T : R.Points[Node].Targets)
        Shared->Bases[T.In] = 0;
      for (unsigned Index : R.flowsInto(Node)) {
        const Offset Moved = totalOf(*R.Graph.Flows[Index].From.Steps);
        Shared->Unit = std::gcd(Shared->Unit, std::gcd(Moved.Constant, Moved.stride()));
      }
    }
    for (auto [Node, Shared] : Numbers) {
      for (const Object *Pool : make_first_range(Shared->Bases))
        Shared->Unit = std::gcd(Shared->Unit, Pool->Space->unit()->Size);
      Shared->Unit = std::max<int64_t>(Shared->Unit, 1);
      // The gap keeps the end of one pool apart from the start of the next.
      int64_t Next = 1;
      for (auto &[Pool, Base] : Shared->Bases) {
        Base = Next;
        Next = std::min(Next + Pool->Space->Size / Shared->Unit + 1, MaxHandle);
        if (Next == MaxHandle)
          R.Conflicts.push_back(
              {Pool->Node, {Reason::TooLarge, Pool->Var->Storage}, nullptr, {}, true});
      }
    }
  }

  /// Forgets the holders that stay plain, and settles the form of each pointer to a holder.
  void keepChangedHolders(View &V) {
    if (V.Own) {
      V.Cells.resize(V.Own->Holders.size());
      for (auto [Leaf, Own] : enumerate(V.Cells))
        Own.Holder = holderOf(*V.Own, Leaf);
    }
    for (Cell &Own : V.Cells) {
      Own.Id = R.NumCells++;
      if (Own.Holder != NoNode && !holdsOtherThanPlain(Own.Holder))
        Own.Holder = NoNode;
    }
    if (V.isHandle() || !V.Record->isLeaf())
      return;
    const NodeId Holder = V.Cells.front().Holder;
    V.Form =
        Holder != NoNode && (V.Own || holdsTuples(Holder)) ? View::Kind::Tuple : View::Kind::Plain;
    if (V.isTuple() && !V.Own) {
      V.Record = R.Table.scalar(PointerType::get(R.Table.context(), 0));
      V.Where = Location(V.Record);
    }
  }

  /// Follows pointers to pointers down to a record, which a cycle of them never reaches.
  bool holdsTuples(NodeId Holder) const {
    for (unsigned Level = 0; Holder != NoNode && Level <= MaxPointerLevels; ++Level) {
      const View &V = R.viewOf(Holder);
      if (V.isHandle() || !V.Record->isLeaf())
        return !V.isHandle();
      Holder = V.Cells.front().Holder;
    }
    return false;
  }

  bool holdsOtherThanPlain(NodeId Holder) const {
    return R.viewOf(Holder).isHandle() || holdsTuples(Holder);
  }

  Round &R;
  std::vector<unsigned> Widths;
  SmallVector<NodeId, 8> Stack;
  BitVector NeedsOneWord;
  BitVector WantsOneWord;
  BitVector CannotBeHandle;
};

} // namespace

void chooseForms(Round &R) { FormChooser(R).run(); }

} // namespace rmstruct
