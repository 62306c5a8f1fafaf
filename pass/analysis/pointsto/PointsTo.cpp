//===- PointsTo.cpp - Where each pointer can point ------------------------===//

#include "analysis/pointsto/PointsTo.h"

#include "analysis/pointsto/HolderUse.h"
#include "analysis/pointsto/Lattice.h"
#include "analysis/pointsto/Propagation.h"
#include "layout/Initialiser.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
class PointsTo::Solver : Propagation {
public:
  Solver(PointsTo &Result, const FlowGraph &Graph, const Region &Part, ShapeTable &Table)
      : Propagation(Result, Graph, Part), Part(Part), Table(Table),
        TouchesNoHolder(Graph.Accesses.size()) {}

  void solve() {
    start();
    addConstraints();
    seed();
    drain();
    // One variable at a time keeps the work in the cache, and most escapes are known by now.
    for (Object &Own : Result.latestObjects()) {
      Location Start(Own.Space, Own.Var->Skew);
      Start.After = Own.Var->after();
      Start.narrow(1);
      addTarget(Own.Node, &Own, Start);
      drain();
    }
    finish();
  }

private:
  void start() {
    Result.ObjectAt.resize(Graph.Nodes.size());
    Result.LatestObjects.clear();
    Result.Index = {};
    FirstHolder = std::max(Pointers.size(), Graph.Nodes.size());
    NodeId NumNodes = FirstHolder;
    for (NodeId Node : Part.Nodes) {
      Variable *Var = Graph.Nodes[Node].Object;
      Result.ObjectAt[Node] = Var && Var->isTracked() ? addObject(*Var, Node, NumNodes) : nullptr;
      if (Node < Pointers.size()) {
        Pointers[Node] = {};
        States[Node] = {};
      }
    }
    // Room for the holders of later rounds, which costs nothing until it is used.
    if (Pointers.empty()) {
      Pointers.reserve(2 * NumNodes);
      States.reserve(2 * NumNodes);
    }
    Pointers.resize(NumNodes);
    for (Pointer &Holder : drop_begin(Pointers, FirstHolder))
      Holder.MayBeNull = true;
    States.resize(NumNodes);
    Classes = Partition(NumNodes);
    Result.Fixed.resize(Graph.Interfaces.size());
    for (unsigned Index : Part.Interfaces)
      Result.Fixed[Index] = false;
  }

  void drain() {
    while (!Queue.empty() || !Unions.empty() || !Escaping.empty()) {
      // Escapes go first, since they spare the work on their objects.
      if (!Escaping.empty())
        spreadEscape(*Escaping.pop_back_val());
      else if (!Unions.empty())
        std::apply([&](NodeId A, NodeId B) { unify(A, B); }, Unions.pop_back_val());
      else
        propagate();
    }
  }

  /// The holders that an access must treat alike, whichever target it has.
  struct Pattern {
    HolderUse First;
    bool Mismatched = false;
  };

  Object *addObject(Variable &Var, NodeId Node, NodeId &NextHolder) {
    const Shape *Whole = Var.Current ? Var.Current : Table.opaque(1);
    const Likeness &Kind = *Result.Kinds.emplace(Whole, Var.after(), Var.Skew, Var.WantsHint).first;
    auto *Made = new (Result.Objects.Allocate()) Object{&Var, Node, Table.open(Whole), &Kind};
    Made->Holders.resize(Whole->NumLeaves, NoNode);
    if (Whole->HasPointers)
      for (auto [Holder, Held] : zip_equal(Made->Holders, Whole->leaves()))
        if (Held.Node->HasPointers)
          Holder = NextHolder++;
    return Result.LatestObjects.emplace_back(Made);
  }

  /// Whether \p Node is known from the start to lead to no pointer that is followed.
  bool leadsToNoHolder(NodeId Node) const {
    const Variable *Var = Graph.Nodes[Node].Object;
    const Object *Own = Result.ObjectAt[Node];
    return Node == RawNode ||
           (Var && (Var->Home == Variable::Kind::Global || Var->Home == Variable::Kind::Stack) &&
            !(Own && Own->Space->HasPointers));
  }

  void addConstraints() {
    Readers.reserve(Part.Flows.size() + Part.Accesses.size());
    for (unsigned Index : Part.Flows)
      addReader(Graph.Flows[Index].From.Node, Reader::OfFlow, Index, Graph.Flows[Index].To);
    for (unsigned Index : Part.Accesses) {
      const Access &A = Graph.Accesses[Index];
      const bool IsCopy = A.Does == Access::Kind::Copy;
      if (A.Content == NoNode && leadsToNoHolder(A.Where.Node) &&
          (!IsCopy || leadsToNoHolder(A.Source.Node)))
        continue;
      addReader(A.Where.Node, Reader::OfAccess, Index, A.Content);
      if (IsCopy)
        addReader(A.Source.Node, Reader::OfCopySource, Index);
    }
    for (unsigned Index : Part.Calls)
      addReader(Graph.Calls[Index].Callee, Reader::OfCall, Index);
    append_range(Unions, elementsAt(Graph.Aliases, Part.Aliases));
  }

  void seed() {
    for (NodeId Index : Part.Nodes) {
      const Node &Facts = Graph.Nodes[Index];
      Object *Own = Result.ObjectAt[Index];
      Pointers[Index].Pinned = Facts.Pinned;
      addFlags(Index, Facts.MayBeRaw || (Facts.Object && !Own), Facts.MayBeNull);
      if (Facts.Code)
        addFunction(Index, Facts.Code);
      if (Own)
        seedHolders(*Own);
    }
    for (unsigned Index : Part.Interfaces)
      if (const Interface &Declared = Graph.Interfaces[Index]; Declared.IsFixed)
        fix(Index, {Reason::FixedSignature, Declared.Owner});
    for (auto [Node, Cause] : elementsAt(Graph.Escapes, Part.Escapes))
      escape(Node, Cause);
  }

  /// Pointers that come from outside, or that an initialiser spells as numbers, are raw.
  void seedHolders(Object &Own) {
    const Variable &Var = *Own.Var;
    auto *Global = dyn_cast<GlobalVariable>(Var.Storage);
    if (Var.Home == Variable::Kind::Port && !isa<Argument>(Var.Storage) && Var.Current)
      for (auto [Holder, Held] : zip_equal(Own.Holders, Var.Current->leaves()))
        if (!is_contained(Var.Linked, Held.Start))
          expose(Holder, {Reason::PointerEscapes, Var.function()});
    if (!Global || !Own.Space->HasPointers)
      return;
    for (auto [Holder, Held] : zip_equal(Own.Holders, Var.Current->leaves()))
      if (Holder != NoNode && holdsNumbers(*Global, *Var.Current, Held))
        expose(Holder, {Reason::PointerEscapes, Global});
  }

  Blame blameOf(unsigned Index) const {
    const Access &A = Graph.Accesses[Index];
    return {Reason::PointerEscapes, A.At ? A.At : A.Where.Base};
  }

  void matchNoHolder(unsigned Index) {
    if (TouchesNoHolder[Index])
      return;
    TouchesNoHolder.set(Index);
    if (const auto Seen = Patterns.find(Index); Seen != Patterns.end())
      for (NodeId Holder : Seen->second.First.Holders)
        expose(Holder, blameOf(Index));
  }

  /// Makes the holders that one target of an access has the same as those of the others.
  void match(unsigned Index, const HolderUse &Used, Object *In) {
    const Access &A = Graph.Accesses[Index];
    const Blame Cause = blameOf(Index);
    if (Used.IsImpossible)
      return;
    // To free records of unlike layouts in one place is a conflict, which a clone or a pool can
    // still resolve.
    if (A.Does == Access::Kind::Release && !In->Space->isLeaf()) {
      const Object *First =
          FreedFirst.try_emplace({Index, In->Space->unit()->Layout}, In).first->second;
      for (auto [X, Y] : zip_equal(In->Holders, First->Holders))
        if (X != NoNode)
          Unions.emplace_back(X, Y);
      return;
    }
    if (A.Content != NoNode) {
      if (!Used.IsOnePointer)
        expose(A.Content, Cause);
      for (NodeId Holder : Used.Holders)
        Unions.emplace_back(A.Content, Holder);
      if (!A.At && !canHoldAddress(*In, A))
        escape(*In, {Reason::AddressAsInteger, A.Where.Base});
      return;
    }
    if (Used.Holders.empty())
      return matchNoHolder(Index);
    Pattern &Seen = Patterns.try_emplace(Index, Pattern{Used}).first->second;
    const std::optional<HolderUse::Pairs> Joined =
        Used.pairedWith(Seen.First, Table.dataLayout().getPointerSize());
    Seen.Mismatched |= TouchesNoHolder[Index] || !keepsPointers(A) || !Joined;
    if (Seen.Mismatched)
      for (NodeId Holder : concat<const NodeId>(Used.Holders, Seen.First.Holders))
        expose(Holder, Cause);
    else
      append_range(Unions, *Joined);
  }

  void showFlags(Reader R, bool MayBeRaw, bool MayBeNull) {
    if (R.Kind == Reader::OfFlow)
      addFlags(R.Other, MayBeRaw, MayBeNull);
    else if (MayBeRaw && R.Kind == Reader::OfCall)
      callForeign(Graph.Calls[R.Index]);
    else if (MayBeRaw && R.Other == NoNode)
      matchNoHolder(R.Index);
    else if (MayBeRaw)
      expose(R.Other, blameOf(R.Index));
  }

  void showTarget(Reader R, const Target &T) {
    // A call needs one ordinary pointer, so whatever else that may hold is raw memory.
    if (R.Kind == Reader::OfCall)
      escape(*T.In, {Reason::ForeignCall, Graph.Calls[R.Index].At});
    if (T.In->Escaped)
      return showFlags(R, true, false);
    if (R.Kind == Reader::OfFlow) {
      const Flow &F = Graph.Flows[R.Index];
      forEachLanding(T.Where, *F.From.Steps,
                     [&](const Location &Landed) { addTarget(F.To, T.In, Landed); });
      return;
    }
    const Access &A = Graph.Accesses[R.Index];
    const Address &At = R.Kind == Reader::OfAccess ? A.Where : A.Source;
    const HolderUse Used = holdersUsed(A, At, T, Table.dataLayout().getPointerSize());
    match(R.Index, Used, T.In);
    if (R.Kind == Reader::OfAccess)
      for (const auto &[Node, Woken] : Narrowed.noteWrite(A, *T.In, Used.Holders))
        addTarget(Node, Woken.In, Woken.Where);
  }

  void showFunction(Reader R, Function *F) {
    if (R.Kind == Reader::OfCall)
      call(Graph.Calls[R.Index], F);
    else if (R.Kind == Reader::OfFlow)
      addFunction(R.Other, F);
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
    const unsigned FirstNew = std::exchange(S.FirstNewReader, NoReader);
    auto ForEachReader = [&](unsigned First, unsigned End, auto Show) {
      for (unsigned Next = First; Next != End; Next = Readers[Next].Next)
        Show(Readers[Next]);
    };
    ForEachReader(std::exchange(S.FlagsChanged, false) ? S.FirstReader : FirstNew, NoReader,
                  [&](Reader R) { showFlags(R, P.MayBeRaw, P.MayBeNull); });

    if (P.Targets.empty() && S.Functions.empty())
      return;
    SmallVector<unsigned, 0> Changed = std::exchange(S.ChangedTargets, {});
    sort(Changed);
    Changed.erase(unique(Changed), Changed.end());
    // A reader may add to this very node, so each target is copied out first.
    auto ShowTarget = [&](unsigned Index, unsigned First, unsigned End) {
      const Target T = P.Targets[Index];
      ForEachReader(First, End, [&](Reader R) { showTarget(R, T); });
    };
    if (FirstNew != NoReader)
      for (unsigned Index : seq<unsigned>(P.Targets.size()))
        ShowTarget(Index, FirstNew, NoReader);
    for (unsigned Index : Changed)
      ShowTarget(Index, S.FirstReader, FirstNew);

    const unsigned FirstFunction = std::exchange(S.FirstNewFunction, S.Functions.size());
    for (unsigned Index :
         seq<unsigned>(FirstNew == NoReader ? FirstFunction : 0, S.Functions.size())) {
      Function *F = S.Functions[Index];
      if (P.Escapes)
        fix(Graph.InterfaceOf.lookup(F), {Reason::FixedSignature, F});
      ForEachReader(Index < FirstFunction ? FirstNew : S.FirstReader, NoReader,
                    [&](Reader R) { showFunction(R, F); });
    }
  }

  void finish(NodeId Node) {
    Result.Leaders[Node] = find(Node);
    if (Result.Leaders[Node] != Node)
      return;
    Result.LatestLeaders.push_back(Node);
    Pointer &P = Pointers[Node];
    P.MayBeRaw |= std::erase_if(P.Targets, [](const Target &T) { return bool(T.In->Escaped); }) > 0;
    P.MayBeRaw |= !States[Node].Functions.empty();
    for (size_t Count : seq(P.Targets.size()))
      Result.Index.noteLast(Node, ArrayRef(P.Targets).take_front(Count + 1));
  }

  void finish() {
    Summaries.dropEmpty(Result.LatestObjects);
    Result.Index = {};
    Result.LatestLeaders.clear();
    Result.Leaders.resize(Pointers.size());
    for (NodeId Node : Part.Nodes)
      finish(Node);
    for (NodeId Holder : seq<NodeId>(FirstHolder, Pointers.size()))
      finish(Holder);
    Result.Groups.resize(Graph.Interfaces.size());
    for (unsigned Index : Part.Interfaces)
      Result.Groups[Index] = Groups.find(Index);
    assert(escapesHold() && "what other code may see must keep its layout");
    assert(flowsHold() && "a pointer must have all that flows into it");
  }

  bool escapesHold() const {
    return all_of(elementsAt(Graph.Escapes, Part.Escapes),
                  [&](const auto &Escape) { return Result[Escape.first].Targets.empty(); });
  }

  /// Only a narrowing may hold anything back. Targets are not compared, since they join summaries.
  bool flowsHold() const {
    return all_of(elementsAt(Graph.Flows, Part.Flows), [&](const Flow &F) {
      const Pointer &From = Result[F.From.Node];
      const Pointer &To = Result[F.To];
      return Narrowed.isNeeded() ||
             ((!From.MayBeRaw || To.MayBeRaw) && (From.isAlwaysNull() || !To.isAlwaysNull()));
    });
  }

  const Region &Part;
  ShapeTable &Table;
  NodeId FirstHolder = 0;
  /// For the accesses that move no pointer: those that touch holders in some target, and those that
  /// touch none in some target.
  DenseMap<unsigned, Pattern> Patterns;
  BitVector TouchesNoHolder;
  /// For a release and a layout.
  DenseMap<std::pair<unsigned, unsigned>, const Object *> FreedFirst;
};

PointsTo::PointsTo() = default;
PointsTo::~PointsTo() = default;

void PointsTo::solve(const FlowGraph &Graph, const Region &Part, ShapeTable &Table) {
  Solver(*this, Graph, Part, Table).solve();
}

SmallVector<unsigned, 2> PointsTo::findTargets(NodeId Leader, const Object &In,
                                               const Location &Where) const {
  SmallVector<unsigned, 2> Found;
  for (const void *Identity : {static_cast<const void *>(&In), static_cast<const void *>(In.Kind)})
    if (const std::optional<unsigned> At =
            Index.find(Leader, Pointers[Leader].Targets, Identity, Where))
      Found.push_back(*At);
  return Found;
}

Object *PointsTo::objectAt(NodeId Node) const {
  Object *Found = ObjectAt[Node];
  return Found && !Found->Escaped ? Found : nullptr;
}

} // namespace rmstruct
