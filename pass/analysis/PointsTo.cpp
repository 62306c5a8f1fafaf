//===- PointsTo.cpp - Where each pointer can point ------------------------===//

#include "analysis/PointsTo.h"

#include "analysis/Position.h"
#include "analysis/SlotUse.h"
#include "layout/Initialiser.h"

#include "llvm/IR/IntrinsicInst.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// A loop would otherwise move a position one element at a time.
constexpr uint8_t GrowthsBeforeSaturating = 4;

unsigned findLeader(std::vector<unsigned> &Leaders, unsigned Member) {
  while (Leaders[Member] != Member)
    Member = Leaders[Member] = Leaders[Leaders[Member]];
  return Member;
}

} // namespace

class PointsTo::Solver {
public:
  Solver(PointsTo &Result, const FlowGraph &Graph)
      : Result(Result), Graph(Graph), Pointers(Result.Pointers) {}

  void solve(Variables &Vars, ShapeTable &Table) {
    Pointers.resize(Graph.Nodes.size());
    for (Variable &Var : Vars)
      if (Var.isTracked())
        addObject(Var, Table);
    States.resize(Pointers.size());
    Result.Leaders.resize(Pointers.size());
    std::iota(Result.Leaders.begin(), Result.Leaders.end(), 0);
    Result.Groups.resize(Graph.Interfaces.size());
    std::iota(Result.Groups.begin(), Result.Groups.end(), 0);
    Result.Fixed.resize(Graph.Interfaces.size());

    addConstraints();
    seed();
    while (!Queue.empty() || !Unions.empty() || !Escaping.empty()) {
      // Escapes go first, since they spare the work on their objects.
      if (!Escaping.empty())
        exposeSlots(*Escaping.pop_back_val());
      else if (!Unions.empty())
        std::apply([&](NodeId A, NodeId B) { unify(A, B); }, Unions.pop_back_val());
      else
        propagate();
    }
    finish();
  }

private:
  /// Something that depends on a node.
  struct Reader {
    enum : uint8_t { OfFlow, OfAccess, OfCopySource, OfCall } Kind;
    unsigned Index;
  };

  struct State {
    SmallVector<Reader, 2> Readers;
    /// Readers from here on have seen nothing yet.
    unsigned FirstNewReader = 0;
    SmallVector<unsigned, 0> ChangedTargets;
    SmallVector<uint8_t, 0> Growths;
    SmallVector<Function *, 0> Functions;
    unsigned FirstNewFunction = 0;
    bool FlagsChanged = false;
    bool Queued = false;
  };

  /// The slots that an access must treat alike, whichever target it has.
  struct Pattern {
    std::optional<SlotUse> First;
    bool Mismatched = false;
  };

  NodeId find(NodeId Node) { return findLeader(Result.Leaders, Node); }

  void addObject(Variable &Var, ShapeTable &Table) {
    const Shape *Whole = Var.Current ? Var.Current : Table.opaque(1);
    Object &Made = Result.Objects.emplace_back(Object{&Var, Table.open(Whole), {}, {}});
    Result.ObjectOf[&Var] = &Made;
    Made.Slots.resize(Whole->NumLeaves, NoNode);
    if (!Whole->HasPointers)
      return;
    for (auto [Slot, Part] : zip_equal(Made.Slots, Whole->leaves()))
      if (Part.Node->HasPointers) {
        Slot = Pointers.size();
        Pointers.emplace_back().MayBeNull = true;
      }
  }

  void addConstraints() {
    for (auto [Index, F] : enumerate(Graph.Flows))
      States[F.From.Node].Readers.push_back({Reader::OfFlow, static_cast<unsigned>(Index)});
    for (auto [Index, A] : enumerate(Graph.Accesses)) {
      States[A.Where.Node].Readers.push_back({Reader::OfAccess, static_cast<unsigned>(Index)});
      if (A.Does == Access::Kind::Copy)
        States[A.Source.Node].Readers.push_back(
            {Reader::OfCopySource, static_cast<unsigned>(Index)});
    }
    for (auto [Index, Call] : enumerate(Graph.Calls))
      if (Call.Callee != NoNode)
        States[Call.Callee].Readers.push_back({Reader::OfCall, static_cast<unsigned>(Index)});
    Unions.assign(Graph.Aliases.begin(), Graph.Aliases.end());
  }

  void seed() {
    for (auto [Index, Facts] : enumerate(Graph.Nodes)) {
      Object *Own = Facts.Object ? Result.ObjectOf.lookup(Facts.Object) : nullptr;
      Pointers[Index].Pinned = Facts.Pinned;
      addFlags(Index, Facts.MayBeRaw || (Facts.Object && !Own), Facts.MayBeNull);
      if (Facts.Code)
        addFunction(Index, Facts.Code);
      if (!Own)
        continue;
      Spot Start(Own->Space);
      Start.narrow(1);
      addTarget(Index, Own, Start);
      seedSlots(*Own);
    }
    for (auto [Index, Declared] : enumerate(Graph.Interfaces))
      if (Declared.IsFixed)
        fix(Index, {Reason::FixedSignature, Declared.Owner});
    for (auto [Node, Cause] : Graph.Escapes)
      escape(Node, Cause);
  }

  /// Pointers that come from outside, or that an initialiser spells as numbers, are raw.
  void seedSlots(Object &Own) {
    const Variable &Var = *Own.Var;
    auto *Global = dyn_cast<GlobalVariable>(Var.Storage);
    if (Var.Place == Variable::Kind::Port && !isa<Argument>(Var.Storage))
      for (NodeId Slot : Own.Slots)
        expose(Slot, {Reason::PointerEscapes, Var.function()});
    if (!Global || !Var.Current)
      return;
    for (auto [Slot, Part] : zip_equal(Own.Slots, Var.Current->leaves()))
      if (Slot != NoNode && holdsNumbers(*Global, *Var.Current, Part))
        expose(Slot, {Reason::PointerEscapes, Global});
  }

  void enqueue(NodeId Node) {
    if (!std::exchange(States[Node].Queued, true))
      Queue.push_back(Node);
  }

  void addFlags(NodeId Node, bool MayBeRaw, bool MayBeNull) {
    Node = find(Node);
    Pointer &P = Pointers[Node];
    if (P.MayBeRaw >= MayBeRaw && P.MayBeNull >= MayBeNull)
      return;
    P.MayBeRaw |= MayBeRaw;
    P.MayBeNull |= MayBeNull;
    States[Node].FlagsChanged = true;
    enqueue(Node);
  }

  void addTarget(NodeId Node, Object *In, const Spot &Position) {
    Node = find(Node);
    if (Pointers[Node].Escapes)
      escape(*In, Pointers[Node].Escapes);
    if (In->Escaped)
      return addFlags(Node, true, false);
    std::vector<Target> &Targets = Pointers[Node].Targets;
    State &S = States[Node];
    auto [Entry, IsNew] = TargetIndex.try_emplace({Node, In, keyOf(Position)}, Targets.size());
    const unsigned Index = Entry->second;
    if (IsNew) {
      Targets.push_back({In, Position});
      S.Growths.push_back(0);
    } else if (join(Targets[Index].Position, Position,
                    S.Growths[Index] >= GrowthsBeforeSaturating)) {
      S.Growths[Index] = std::min<int>(S.Growths[Index] + 1, GrowthsBeforeSaturating);
    } else {
      return;
    }
    S.ChangedTargets.push_back(Index);
    enqueue(Node);
  }

  void addFunction(NodeId Node, Function *F) {
    Node = find(Node);
    if (Pointers[Node].Escapes)
      fix(Graph.InterfaceOf.lookup(F), {Reason::FixedSignature, F});
    if (!KnownFunctions.insert({Node, F}).second)
      return;
    States[Node].Functions.push_back(F);
    enqueue(Node);
  }

  void escape(Object &Escaped, Blame Cause) {
    if (!Escaped.Escaped)
      Escaping.push_back(&Escaped);
    Escaped.Escaped = Escaped.Escaped ? Escaped.Escaped : Cause;
  }

  void exposeSlots(const Object &Escaped) {
    for (NodeId Slot : Escaped.Slots)
      expose(Slot, {Reason::PointerEscapes, Escaped.Escaped.Use});
  }

  void escape(NodeId Node, Blame Cause) {
    Node = find(Node);
    if (Pointers[Node].Escapes)
      return;
    Pointers[Node].Escapes = Cause;
    for (const Target &T : Pointers[Node].Targets)
      escape(*T.In, Cause);
    // Fixing one function's interface can make others escape; `propagate` does it without
    // recursion.
    States[Node].FirstNewFunction = 0;
    enqueue(Node);
  }

  /// Code that the pass does not see reads and writes the pointers of \p Node.
  void expose(NodeId Node, Blame Cause) {
    if (Node == NoNode)
      return;
    addFlags(Node, true, true);
    escape(Node, Cause);
  }

  void fix(unsigned Index, Blame Cause) {
    const unsigned Group = findLeader(Result.Groups, Index);
    if (Result.Fixed[Group])
      return;
    Result.Fixed[Group] = true;
    for (NodeId Param : Graph.Interfaces[Index].Parameters)
      if (Param != NoNode) {
        addFlags(Param, true, true);
        Pointers[find(Param)].Pinned = Cause;
      }
    for (NodeId Returned : Graph.Interfaces[Index].Results)
      if (Returned != NoNode)
        escape(Returned, Cause);
  }

  void callForeign(const CallSite &Call) {
    const Blame Cause = {Reason::ForeignCall, Call.At};
    fix(Call.Interface, Cause);
    for (NodeId Param : Graph.Interfaces[Call.Interface].Parameters)
      expose(Param, Cause);
    for (NodeId Returned : Graph.Interfaces[Call.Interface].Results)
      expose(Returned, Cause);
  }

  void call(const CallSite &Call, Function *Callee) {
    const unsigned Own = Graph.InterfaceOf.lookup(Callee);
    auto IsPassedAlike = [&](const Argument &Param) {
      return Param.getParamByValType() == Call.At->getParamByValType(Param.getArgNo());
    };
    if (Callee->getFunctionType() != Call.At->getFunctionType() ||
        !all_of(Callee->args(), IsPassedAlike)) {
      fix(Own, {Reason::FixedSignature, Callee});
      return callForeign(Call);
    }
    const unsigned A = findLeader(Result.Groups, Own);
    const unsigned B = findLeader(Result.Groups, Call.Interface);
    if (A == B)
      return;
    Result.Groups[B] = A;
    Result.Fixed[A] = Result.Fixed[A] || Result.Fixed[B];
    const Interface &Left = Graph.Interfaces[A];
    const Interface &Right = Graph.Interfaces[B];
    for (auto [X, Y] : zip_equal(concat<const NodeId>(Left.Parameters, Left.Results),
                                 concat<const NodeId>(Right.Parameters, Right.Results)))
      if (X != NoNode)
        Unions.emplace_back(X, Y);
  }

  void unify(NodeId Kept, NodeId Gone) {
    Kept = find(Kept);
    Gone = find(Gone);
    if (Kept == Gone)
      return;
    auto Weight = [&](NodeId N) { return Pointers[N].Targets.size() + States[N].Readers.size(); };
    if (Weight(Kept) < Weight(Gone))
      std::swap(Kept, Gone);
    Result.Leaders[Gone] = Kept;
    const Pointer Old = std::exchange(Pointers[Gone], {});
    const State OldState = std::exchange(States[Gone], {});
    States[Kept].Readers.append(OldState.Readers);
    if (!Pointers[Kept].Pinned)
      Pointers[Kept].Pinned = Old.Pinned;
    if (Old.Escapes)
      escape(Kept, Old.Escapes);
    addFlags(Kept, Old.MayBeRaw, Old.MayBeNull);
    for (const Target &T : Old.Targets)
      addTarget(Kept, T.In, T.Position);
    for (Function *F : OldState.Functions)
      addFunction(Kept, F);
    enqueue(Kept);
  }

  /// Makes the slots that one target of an access has the same as those of the others.
  void match(unsigned Index, SlotUse Used, const Object *In) {
    const Access &A = Graph.Accesses[Index];
    const Blame Cause = {Reason::PointerEscapes, A.At ? A.At : A.Where.Base};
    if (Used.IsImpossible)
      return;
    if (A.Content != NoNode) {
      if (!Used.IsOnePointer)
        expose(A.Content, Cause);
      for (NodeId Slot : Used.Slots)
        Unions.emplace_back(A.Content, Slot);
      if (In && !Used.IsOnePointer && !A.At && !canHoldAddress(*In, A))
        escape(*Result.ObjectOf[In->Var], {Reason::AddressAsInteger, A.Where.Base});
      return;
    }
    Pattern &Seen = Patterns[Index];
    if (!Seen.First)
      Seen.First = Used;
    Seen.Mismatched |= !keepsPointers(A) || !Used.pairsWith(*Seen.First);
    if (Seen.Mismatched)
      for (NodeId Slot : concat<NodeId>(Used.Slots, Seen.First->Slots))
        expose(Slot, Cause);
    else
      for (auto [X, Y] : zip_equal(Used.Slots, Seen.First->Slots))
        Unions.emplace_back(X, Y);
  }

  void showFlags(Reader R, bool MayBeRaw, bool MayBeNull) {
    if (R.Kind == Reader::OfFlow)
      addFlags(Graph.Flows[R.Index].To, MayBeRaw, MayBeNull);
    else if (MayBeRaw && R.Kind == Reader::OfCall)
      callForeign(Graph.Calls[R.Index]);
    else if (MayBeRaw)
      match(R.Index, {}, nullptr);
  }

  void showTarget(Reader R, const Target &T) {
    if (T.In->Escaped || R.Kind == Reader::OfCall)
      return showFlags(R, true, false);
    if (R.Kind == Reader::OfFlow) {
      const Flow &F = Graph.Flows[R.Index];
      forEachLanding(T.Position, *F.From.Steps,
                     [&](const Spot &Landed) { addTarget(F.To, T.In, Landed); });
      return;
    }
    const Access &A = Graph.Accesses[R.Index];
    match(R.Index, slotsUsed(A, R.Kind == Reader::OfAccess ? A.Where : A.Source, T), T.In);
  }

  void showFunction(Reader R, Function *F) {
    if (R.Kind == Reader::OfCall)
      call(Graph.Calls[R.Index], F);
    else if (R.Kind == Reader::OfFlow)
      addFunction(Graph.Flows[R.Index].To, F);
    else
      showFlags(R, true, false);
  }

  /// Shows what is new in one node to its old readers, and everything to its new ones.
  void propagate() {
    const NodeId Node = Queue.front();
    Queue.pop_front();
    State &S = States[Node];
    const Pointer &P = Pointers[Node];
    S.Queued = false;
    const unsigned FirstNew = std::exchange(S.FirstNewReader, S.Readers.size());
    const ArrayRef<Reader> All = S.Readers;
    const ArrayRef<Reader> New = All.drop_front(FirstNew);

    for (Reader R : std::exchange(S.FlagsChanged, false) ? All : New)
      showFlags(R, P.MayBeRaw, P.MayBeNull);

    SmallVector<unsigned, 0> Changed = std::exchange(S.ChangedTargets, {});
    sort(Changed);
    Changed.erase(unique(Changed), Changed.end());
    // A reader may add to this very node, so each target is copied out first.
    auto Show = [&](unsigned Index, ArrayRef<Reader> Readers) {
      const Target T = P.Targets[Index];
      for (Reader R : Readers)
        showTarget(R, T);
    };
    if (!New.empty())
      for (unsigned Index : seq<unsigned>(P.Targets.size()))
        Show(Index, New);
    if (FirstNew > 0)
      for (unsigned Index : Changed)
        Show(Index, All.take_front(FirstNew));

    const unsigned FirstFunction = std::exchange(S.FirstNewFunction, S.Functions.size());
    for (unsigned Index : seq<unsigned>(New.empty() ? FirstFunction : 0, S.Functions.size())) {
      Function *F = S.Functions[Index];
      if (P.Escapes)
        fix(Graph.InterfaceOf.lookup(F), {Reason::FixedSignature, F});
      for (Reader R : Index < FirstFunction ? New : All)
        showFunction(R, F);
    }
  }

  void finish() {
    for (NodeId Node : seq<NodeId>(Pointers.size())) {
      Result.Leaders[Node] = find(Node);
      Pointer &P = Pointers[Node];
      P.MayBeRaw |=
          std::erase_if(P.Targets, [](const Target &T) { return bool(T.In->Escaped); }) > 0;
      P.MayBeRaw |= !States[Node].Functions.empty();
    }
    for (unsigned Index : seq<unsigned>(Result.Groups.size()))
      Result.Groups[Index] = findLeader(Result.Groups, Index);
  }

  PointsTo &Result;
  const FlowGraph &Graph;
  std::vector<Pointer> &Pointers;
  std::vector<State> States;
  std::deque<NodeId> Queue;
  SmallVector<std::pair<NodeId, NodeId>, 0> Unions;
  SmallVector<Object *, 0> Escaping;
  DenseMap<std::tuple<NodeId, Object *, uint64_t>, unsigned> TargetIndex;
  DenseSet<std::pair<NodeId, Function *>> KnownFunctions;
  DenseMap<unsigned, Pattern> Patterns;
};

PointsTo::PointsTo(const FlowGraph &Graph, Variables &Vars, ShapeTable &Table) {
  Solver(*this, Graph).solve(Vars, Table);
}

Object *PointsTo::objectOf(const Variable *Var) const {
  Object *Found = ObjectOf.lookup(Var);
  return Found && !Found->Escaped ? Found : nullptr;
}

} // namespace rmstruct
