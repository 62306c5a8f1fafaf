//===- Forms.cpp - Choose between tuples and handles in memory ------------===//
//
// A slot that holds a tuple becomes one slot for each lane. Where that has no
// end, as in a list, or is too much, the slot holds a handle, and so does every
// pointer that can reach it.
//
//===----------------------------------------------------------------------===//

#include "analysis/View.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxLanesInSlot = 512;
constexpr unsigned MaxPointerLevels = 64;
/// Handles must fit the narrowest index type, with room for arithmetic.
constexpr int64_t MaxHandle = int64_t(1) << 30;

bool isPool(const Variable &Var) {
  if (const auto *Global = dyn_cast<GlobalVariable>(Var.Storage))
    return !Global->isThreadLocal();
  return Var.Place == Variable::Kind::Stack && cast<AllocaInst>(Var.Storage)->isStaticAlloca() &&
         !Var.IsOpen;
}

class FormChooser {
public:
  explicit FormChooser(Round &R)
      : R(R), Widths(R.Points.size(), Unseen), NeedsOneWord(R.Points.size()),
        CannotBeHandle(R.Points.size()) {}

  void run() {
    for (NodeId Node : R.leaders())
      findSlots(Node);
    for (const Object &Own : R.Points.latestObjects())
      for (NodeId Slot : Own.Slots)
        if (Slot != NoNode)
          measure(R.Points.leader(Slot));
    if (NeedsOneWord.any()) {
      findImpossibleHandles();
      spreadHandles();
      numberPools();
    }
    for (View &V : R.openViews())
      keepChangedSlots(V);
  }

private:
  static constexpr unsigned Unseen = 0;
  static constexpr unsigned InProgress = ~0U;

  NodeId slotOf(const Object &In, unsigned Leaf) const {
    return In.Slots[Leaf] == NoNode ? NoNode : R.Points.leader(In.Slots[Leaf]);
  }

  /// Gives each cell the slot that it has in the view's first target with that frame.
  void findSlots(NodeId Node) {
    View &V = R.viewOf(Node);
    const Pointer &P = R.Points[Node];
    if (V.Own || R.isRaw(Node))
      return;
    V.Cells.resize(V.Frame->NumLeaves);
    for (auto [T, S] : zip_equal(P.Targets, R.Scopes[Node])) {
      const Level &Frame = T.Position.Trail[frameDepth(T, S)];
      if (V.isTuple() && Frame.Node->Layout == V.Frame->Layout) {
        for (auto [Index, Own] : enumerate(V.Cells))
          Own.Slot = slotOf(*T.In, Frame.FirstLeaf + Index);
        return;
      }
    }
    auto SlotOfTarget = [&](const Target &T) { return slotOf(*T.In, T.Position.firstLeaf()); };
    if (!P.MayBeRaw && !P.Pinned && all_equal(map_range(P.Targets, SlotOfTarget)))
      V.Cells.front().Slot = SlotOfTarget(P.Targets.front());
  }

  /// An upper bound on the lanes of the pointers in \p Slot.
  unsigned measure(NodeId Slot) {
    if (Widths[Slot] == InProgress) {
      for (NodeId Link : make_range(find(Stack, Slot), Stack.end()))
        if (R.viewOf(Link).isTuple())
          NeedsOneWord.set(Link);
      return 1;
    }
    if (Widths[Slot] != Unseen)
      return Widths[Slot];
    Widths[Slot] = InProgress;
    Stack.push_back(Slot);
    uint64_t Width = Stack.size() > MaxPointerLevels ? MaxLanesInSlot + 1 : 0;
    for (const Cell &Own : R.viewOf(Slot).Cells)
      Width += Own.Slot == NoNode || Stack.size() > MaxPointerLevels ? 1 : measure(Own.Slot);
    Stack.pop_back();
    if (Width > MaxLanesInSlot && !R.Points[Slot].Targets.empty())
      NeedsOneWord.set(Slot);
    return Widths[Slot] = NeedsOneWord[Slot] ? 1 : Width;
  }

  /// The end of one member may be the start of the next, and a handle would not say which.
  bool isAmbiguous(ArrayRef<Target> Targets) const {
    SmallDenseMap<const Object *, unsigned> Positions;
    for (const Target &T : Targets)
      ++Positions[T.In];
    return any_of(Targets,
                  [&](const Target &T) { return Positions[T.In] > 1 && !T.Position.isSolid(); });
  }

  void findImpossibleHandles() {
    SmallVector<NodeId, 32> Work;
    for (NodeId Node : R.leaders()) {
      const Pointer &P = R.Points[Node];
      if (P.MayBeRaw || P.Pinned ||
          any_of(P.Targets, [](const Target &T) { return !isPool(*T.In->Var); }) ||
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
      if (CannotBeHandle[Node])
        R.Conflicts.push_back({Node, {Reason::UnpooledLinks, Use}, nullptr, {}, true});
      else
        Work.push_back(Node);
    }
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
        if (!CannotBeHandle[To] && !IsArgument && (R.viewOf(To).isTuple() || !F.Operand))
          Work.push_back(To);
      }
    }
    // A handle reaches each target on its own terms, so their frames need not agree.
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

  /// Forgets the slots that stay plain, and settles the form of each pointer to a slot.
  void keepChangedSlots(View &V) {
    if (V.Own) {
      V.Cells.resize(V.Own->Slots.size());
      for (auto [Leaf, Own] : enumerate(V.Cells))
        Own.Slot = slotOf(*V.Own, Leaf);
    }
    for (Cell &Own : V.Cells) {
      Own.Id = R.NumCells++;
      if (Own.Slot != NoNode && !holdsOtherThanPlain(Own.Slot))
        Own.Slot = NoNode;
    }
    if (V.isHandle() || !V.Frame->isLeaf())
      return;
    const NodeId Slot = V.Cells.front().Slot;
    V.Form = Slot != NoNode && (V.Own || holdsTuples(Slot)) ? View::Kind::Tuple : View::Kind::Plain;
    if (V.isTuple() && !V.Own) {
      V.Frame = R.Table.scalar(PointerType::get(R.Table.context(), 0));
      V.Where = Spot(V.Frame);
    }
  }

  /// Follows pointers to pointers down to a record, which a cycle of them never reaches.
  bool holdsTuples(NodeId Slot) const {
    for (unsigned Level = 0; Slot != NoNode && Level <= MaxPointerLevels; ++Level) {
      const View &V = R.viewOf(Slot);
      if (V.isHandle() || !V.Frame->isLeaf())
        return !V.isHandle();
      Slot = V.Cells.front().Slot;
    }
    return false;
  }

  bool holdsOtherThanPlain(NodeId Slot) const {
    return R.viewOf(Slot).isHandle() || holdsTuples(Slot);
  }

  Round &R;
  std::vector<unsigned> Widths;
  SmallVector<NodeId, 8> Stack;
  BitVector NeedsOneWord;
  BitVector CannotBeHandle;
};

} // namespace

void chooseForms(Round &R) { FormChooser(R).run(); }

} // namespace rmstruct
