//===- Propagation.cpp - What is known of each pointer while solving ------===//

#include "analysis/pointsto/Propagation.h"

#include "analysis/pointsto/Lattice.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A loop would otherwise move a location one element at a time.
constexpr uint8_t GrowthsBeforeSaturating = 4;

constexpr size_t MaxFunctionsApart = 32;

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

void PointsTo::Propagation::appendReaders(State &To, unsigned First, unsigned Last,
                                          unsigned Count) {
  if (Count == 0)
    return;
  (To.NumReaders == 0 ? To.FirstReader : Readers[To.LastReader].Next) = First;
  To.FirstNewReader = To.FirstNewReader == NoReader ? First : To.FirstNewReader;
  To.LastReader = Last;
  To.NumReaders += Count;
}

void PointsTo::Propagation::enqueue(NodeId Node) {
  if (!std::exchange(States[Node].Queued, true))
    Queue.push_back(Node);
}

Object &PointsTo::Propagation::enrol(Object &Summary, Object &Member) {
  if (!Summaries.enrol(Summary, Member))
    return Summary;
  if (Summary.Escaped)
    escape(Member, Summary.Escaped);
  if (Summary.Space->HasPointers)
    for (auto [Shared, Own] : zip_equal(Summary.Holders, Member.Holders))
      if (Shared != Own)
        Unions.emplace_back(Shared, Own);
  return Summary;
}

void PointsTo::Propagation::tie(unsigned Left, unsigned Right) {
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

void PointsTo::Propagation::addReader(NodeId Node, decltype(Reader::Kind) Kind, size_t Index,
                                      NodeId Other) {
  Readers.push_back({Kind, static_cast<unsigned>(Index), Other});
  appendReaders(States[Node], Readers.size() - 1, Readers.size() - 1, 1);
}

void PointsTo::Propagation::addFlags(NodeId Node, bool MayBeRaw, bool MayBeNull) {
  Node = find(Node);
  MayBeRaw &= !Narrowed.stopsRaw(Node);
  MayBeNull &= !Narrowed.stopsNull(Node);
  Pointer &P = Pointers[Node];
  if (P.MayBeRaw >= MayBeRaw && P.MayBeNull >= MayBeNull)
    return;
  P.MayBeRaw |= MayBeRaw;
  P.MayBeNull |= MayBeNull;
  States[Node].FlagsChanged = true;
  enqueue(Node);
}

void PointsTo::Propagation::addTarget(NodeId Node, Object *In, const Location &Where) {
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
  if (!Known && !Result.KeepsApart && !Narrowed.isNeeded() &&
      Summariser::isWanted(*In, Targets.size())) {
    Known = Result.Index.find(Node, Targets, In->Kind, Where);
    In = &enrol(Known ? *Targets[*Known].In : *Summaries.makeFor(*In, Node), *In);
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

void PointsTo::Propagation::addFunction(NodeId Node, Function *F) {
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

void PointsTo::Propagation::escape(Object &Escaped, Blame Cause) {
  if (!Escaped.Escaped)
    Escaping.push_back(&Escaped);
  Escaped.Escaped = Escaped.Escaped ? Escaped.Escaped : Cause;
}

void PointsTo::Propagation::escape(NodeId Node, Blame Cause) {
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

void PointsTo::Propagation::expose(NodeId Node, Blame Cause) {
  if (Node == NoNode)
    return;
  addFlags(Node, true, true);
  escape(Node, Cause);
}

void PointsTo::Propagation::fix(unsigned Index, Blame Cause) {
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

void PointsTo::Propagation::callForeign(const CallSite &Call) {
  const Blame Cause = {Reason::ForeignCall, Call.At};
  fix(Call.Interface, Cause);
  for (NodeId Param : Graph.Interfaces[Call.Interface].Parameters)
    expose(Param, Cause);
  for (NodeId Returned : Graph.Interfaces[Call.Interface].Results)
    expose(Returned, Cause);
}

void PointsTo::Propagation::call(const CallSite &Call, Function *Callee) {
  const unsigned Own = Graph.InterfaceOf.lookup(Callee);
  if (!isPassedAlike(*Callee, *Call.At)) {
    fix(Own, {Reason::FixedSignature, Callee});
    return callForeign(Call);
  }
  tie(Own, Call.Interface);
}

void PointsTo::Propagation::spreadEscape(const Object &Escaped) {
  for (Object *Member : Escaped.Members)
    escape(*Member, Escaped.Escaped);
  for (const Object *Summary : Escaped.Summaries)
    addFlags(Summary->Owner, true, false);
  for (NodeId Holder : Escaped.Holders)
    expose(Holder, {Reason::PointerEscapes, Escaped.Escaped.Use});
}

void PointsTo::Propagation::unify(NodeId Kept, NodeId Gone) {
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

} // namespace rmstruct
