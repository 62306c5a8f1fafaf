//===- PointsTo.cpp - Where each pointer can point ------------------------===//

#include "pointsto/PointsTo.h"

#include "layout/Initialiser.h"
#include "pointsto/HolderUse.h"
#include "pointsto/Lattice.h"
#include "pointsto/Narrowing.h"
#include "support/Indices.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A loop would otherwise move a location one element at a time.
constexpr uint8_t GrowthsBeforeSaturating = 4;

constexpr size_t MaxFunctionsApart = 32;
constexpr unsigned NoReader = ~0U;

/// \p Other is a function or a call.
template <typename T> bool isPassedAlike(const Function &F, const T &Other) {
  return F.getFunctionType() == Other.getFunctionType() &&
         all_of(F.args(), [&](const Argument &Param) {
           return Param.getParamByValType() == Other.getParamByValType(Param.getArgNo());
         });
}

} // namespace

std::optional<unsigned> TargetIndex::find(NodeId Node, ArrayRef<Target> Targets, const void *In,
                                          const Location &Where) const {
  const uint64_t Key = keyOf(Where);
  if (Targets.size() > MaxSearched) {
    const auto Found = Table.find({Node, In, Key});
    return Found == Table.end() ? std::nullopt : std::optional(Found->second);
  }
  for (auto [Index, T] : enumerate(Targets))
    if (T.In->identity() == In && keyOf(T.Where) == Key)
      return Index;
  return std::nullopt;
}

void TargetIndex::noteLast(NodeId Node, ArrayRef<Target> Targets) {
  if (Targets.size() <= MaxSearched)
    return;
  const size_t First = Targets.size() == MaxSearched + 1 ? 0 : Targets.size() - 1;
  for (size_t Index : seq(First, Targets.size()))
    Table[{Node, Targets[Index].In->identity(), keyOf(Targets[Index].Where)}] = Index;
}

/// What solving keeps beside a `Pointer`.
struct PointsTo::State {
  unsigned FirstReader = NoReader;
  unsigned LastReader = NoReader;
  /// Readers from here on have seen nothing yet.
  unsigned FirstNewReader = NoReader;
  unsigned NumReaders = 0;
  SmallVector<unsigned, 0> ChangedTargets;
  SmallVector<Function *, 0> Functions;
  unsigned FirstNewFunction = 0;
  bool FlagsChanged = false;
  bool Queued = false;
};

class PointsTo::Solver {
public:
  Solver(PointsTo &Result, const FlowGraph &Graph, const Region &Part, ShapeTable &Table)
      : Result(Result), Graph(Graph), Part(Part), Table(Table), Pointers(Result.Pointers),
        States(Result.States), Groups(Graph.Interfaces.size()),
        TouchesNoHolder(Graph.Accesses.size()), Narrowed(Graph, Part) {}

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

  /// Something that depends on a node.
  struct Reader {
    enum : uint8_t { OfFlow, OfAccess, OfCopySource, OfCall } Kind;
    unsigned Index;
    /// Where a flow leads, or what an access loads or stores. Flags, which are all that most nodes
    /// have, then travel without a look at the graph.
    NodeId Other;
    /// The next that depends on the same class.
    unsigned Next = NoReader;
  };

  /// The holders that an access must treat alike, whichever target it has.
  struct Pattern {
    HolderUse First;
    bool Mismatched = false;
  };

  NodeId find(NodeId Node) { return Classes.find(Node); }

  Object *addObject(Variable &Var, NodeId Node, NodeId &NextHolder) {
    const Shape *Whole = Var.Current ? Var.Current : Table.opaque(1);
    auto *Made = new (Result.Objects.Allocate()) Object{&Var, Node, Table.open(Whole)};
    Made->Holders.resize(Whole->NumLeaves, NoNode);
    if (Whole->HasPointers)
      for (auto [Holder, Held] : zip_equal(Made->Holders, Whole->leaves()))
        if (Held.Node->HasPointers)
          Holder = NextHolder++;
    return Result.LatestObjects.emplace_back(Made);
  }

  void appendReaders(State &To, unsigned First, unsigned Last, unsigned Count) {
    if (Count == 0)
      return;
    (To.NumReaders == 0 ? To.FirstReader : Readers[To.LastReader].Next) = First;
    To.FirstNewReader = To.FirstNewReader == NoReader ? First : To.FirstNewReader;
    To.LastReader = Last;
    To.NumReaders += Count;
  }

  void addReader(NodeId Node, decltype(Reader::Kind) Kind, size_t Index, NodeId Other = NoNode) {
    Readers.push_back({Kind, static_cast<unsigned>(Index), Other});
    appendReaders(States[Node], Readers.size() - 1, Readers.size() - 1, 1);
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

  void enqueue(NodeId Node) {
    if (!std::exchange(States[Node].Queued, true))
      Queue.push_back(Node);
  }

  void addFlags(NodeId Node, bool MayBeRaw, bool MayBeNull) {
    Node = find(Node);
    MayBeRaw &= !Narrowed.stopsRaw(Node);
    Pointer &P = Pointers[Node];
    if (P.MayBeRaw >= MayBeRaw && P.MayBeNull >= MayBeNull)
      return;
    P.MayBeRaw |= MayBeRaw;
    P.MayBeNull |= MayBeNull;
    States[Node].FlagsChanged = true;
    enqueue(Node);
  }

  void addTarget(NodeId Node, Object *In, const Location &Where) {
    Node = find(Node);
    if (Pointers[Node].Escapes)
      escape(*In, Pointers[Node].Escapes);
    if (In->Escaped)
      return addFlags(Node, true, false);
    if (!Narrowed.admits(Node, In, Where))
      return;
    std::vector<Target> &Targets = Pointers[Node].Targets;
    std::optional<unsigned> Known = Result.Index.find(Node, Targets, In, Where);
    // A narrowing asks what was written to each object by itself.
    if (!Known && !Narrowed.isNeeded() && Grouping::isWanted(*In, Targets.size())) {
      Known = Result.Index.find(Node, Targets, In->Space, Where);
      In = &enrol(Known ? *Targets[*Known].In : *Crowds.makeFor(*In, Node), *In);
    }
    if (Known) {
      Target &T = Targets[*Known];
      if (!join(T.Where, Where, T.Growths >= GrowthsBeforeSaturating))
        return;
      T.Growths = std::min<int>(T.Growths + 1, GrowthsBeforeSaturating);
    } else {
      Targets.push_back({In, Where});
      Result.Index.noteLast(Node, Targets);
    }
    // New readers are shown every target in any case.
    if (State &S = States[Node]; S.FirstNewReader != S.FirstReader)
      S.ChangedTargets.push_back(Known.value_or(Targets.size() - 1));
    enqueue(Node);
  }

  Object &enrol(Object &Group, Object &Member) {
    if (!Crowds.enrol(Group, Member))
      return Group;
    if (Group.Escaped)
      escape(Member, Group.Escaped);
    if (Group.Space->HasPointers)
      for (auto [Shared, Own] : zip_equal(Group.Holders, Member.Holders))
        if (Shared != Own)
          Unions.emplace_back(Shared, Own);
    return Group;
  }

  void addFunction(NodeId Node, Function *F) {
    Node = find(Node);
    if (Pointers[Node].Escapes)
      fix(Graph.InterfaceOf.lookup(F), {Reason::FixedSignature, F});
    if (!KnownFunctions.insert({Node, F}).second)
      return;
    // Many functions of one type that meet keep one signature, and the first stands for all.
    if (States[Node].Functions.size() >= MaxFunctionsApart)
      if (Function *First = FirstOfType.try_emplace({Node, F->getFunctionType()}, F).first->second;
          First != F && isPassedAlike(*F, *First))
        return tie(Graph.InterfaceOf.lookup(First), Graph.InterfaceOf.lookup(F));
    States[Node].Functions.push_back(F);
    enqueue(Node);
  }

  void escape(Object &Escaped, Blame Cause) {
    if (!Escaped.Escaped)
      Escaping.push_back(&Escaped);
    Escaped.Escaped = Escaped.Escaped ? Escaped.Escaped : Cause;
  }

  void spreadEscape(const Object &Escaped) {
    for (Object *Member : Escaped.Members)
      escape(*Member, Escaped.Escaped);
    for (const Object *Group : Escaped.Groups)
      addFlags(Group->Owner, true, false);
    for (NodeId Holder : Escaped.Holders)
      expose(Holder, {Reason::PointerEscapes, Escaped.Escaped.Use});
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
    const unsigned Group = Groups.find(Index);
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
    if (!isPassedAlike(*Callee, *Call.At)) {
      fix(Own, {Reason::FixedSignature, Callee});
      return callForeign(Call);
    }
    tie(Own, Call.Interface);
  }

  void tie(unsigned Left, unsigned Right) {
    const unsigned A = Groups.find(Left);
    const unsigned B = Groups.find(Right);
    if (A == B)
      return;
    Groups.join(A, B);
    Result.Fixed[A] = Result.Fixed[A] || Result.Fixed[B];
    for (auto [X, Y] : zip_equal(Graph.Interfaces[A].nodes(), Graph.Interfaces[B].nodes()))
      if (X != NoNode)
        Unions.emplace_back(X, Y);
  }

  void unify(NodeId Kept, NodeId Gone) {
    Kept = find(Kept);
    Gone = find(Gone);
    if (Kept == Gone)
      return;
    auto Weight = [&](NodeId N) { return Pointers[N].Targets.size() + States[N].NumReaders; };
    if (Weight(Kept) < Weight(Gone))
      std::swap(Kept, Gone);
    Classes.join(Kept, Gone);
    const Pointer Old = std::exchange(Pointers[Gone], {});
    const State OldState = std::exchange(States[Gone], {});
    appendReaders(States[Kept], OldState.FirstReader, OldState.LastReader, OldState.NumReaders);
    if (!Pointers[Kept].Pinned)
      Pointers[Kept].Pinned = Old.Pinned;
    if (Old.Escapes)
      escape(Kept, Old.Escapes);
    addFlags(Kept, Old.MayBeRaw, Old.MayBeNull);
    for (const Target &T : Old.Targets)
      addTarget(Kept, T.In, T.Where);
    for (Function *F : OldState.Functions)
      addFunction(Kept, F);
    enqueue(Kept);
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
    Seen.Mismatched |= TouchesNoHolder[Index] || !keepsPointers(A) || !Used.pairsWith(Seen.First);
    if (Seen.Mismatched)
      for (NodeId Holder : concat<const NodeId>(Used.Holders, Seen.First.Holders))
        expose(Holder, Cause);
    else
      for (auto [X, Y] : zip_equal(Used.Holders, Seen.First.Holders))
        Unions.emplace_back(X, Y);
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
    if (T.In->Escaped || R.Kind == Reader::OfCall)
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
    Crowds.dropEmpty(Result.LatestObjects);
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
  }

  PointsTo &Result;
  const FlowGraph &Graph;
  const Region &Part;
  ShapeTable &Table;
  std::vector<Pointer> &Pointers;
  std::vector<State> &States;
  NodeId FirstHolder = 0;
  Partition Classes;
  Partition Groups;
  Grouping Crowds{Result.Objects};
  std::vector<Reader> Readers;
  std::deque<NodeId> Queue;
  SmallVector<std::pair<NodeId, NodeId>, 0> Unions;
  SmallVector<Object *, 0> Escaping;
  DenseSet<std::pair<NodeId, Function *>> KnownFunctions;
  DenseMap<std::pair<NodeId, FunctionType *>, Function *> FirstOfType;
  /// For the accesses that move no pointer: those that touch holders in some target, and those that
  /// touch none in some target.
  DenseMap<unsigned, Pattern> Patterns;
  BitVector TouchesNoHolder;
  /// For a release and a layout.
  DenseMap<std::pair<unsigned, unsigned>, const Object *> FreedFirst;
  Narrowing Narrowed;
};

PointsTo::PointsTo() = default;
PointsTo::~PointsTo() = default;

void PointsTo::solve(const FlowGraph &Graph, const Region &Part, ShapeTable &Table) {
  Solver(*this, Graph, Part, Table).solve();
}

SmallVector<unsigned, 2> PointsTo::findTargets(NodeId Leader, const Object &In,
                                               const Location &Where) const {
  SmallVector<unsigned, 2> Found;
  for (const void *Identity : {static_cast<const void *>(&In), static_cast<const void *>(In.Space)})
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
