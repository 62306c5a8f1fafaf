//===- Slice.cpp - The part of a flow graph that a few variables are in ---===//

#include "plan/Slice.h"

#include "support/Indices.h"

using namespace llvm;

namespace rmstruct {

class Slicer::Copier {
public:
  Copier(const Slicer &From, BitVector Inside)
      : From(From), Whole(From.Whole), Inside(std::move(Inside)),
        Renumbered(Whole.Nodes.size(), NoNode) {}

  FlowGraph copy() && {
    Made.Nodes = {Whole.Nodes[RawNode], Whole.Nodes[NullNode]};
    Renumbered[RawNode] = RawNode;
    Renumbered[NullNode] = NullNode;
    for (NodeId Old : Inside.set_bits()) {
      Renumbered[Old] = Made.Nodes.size();
      if (const Variable *Var = Made.Nodes.emplace_back(Whole.Nodes[Old]).Object)
        Made.NodeOf[Var->Storage] = Renumbered[Old];
    }
    copyFlows();
    copyAccesses();
    copyInterfaces();
    for (const Hint &H : Whole.Hints)
      if (Inside[H.Node])
        Made.Hints.push_back({nodeFor(H.Node), H.Pointee, H.Steps});
    for (auto [Node, Cause] : Whole.Escapes)
      if (Inside[Node])
        Made.Escapes.emplace_back(nodeFor(Node), Cause);
    From.forEachAlias([&](NodeId Left, NodeId Right) {
      if (isInside(Left) || isInside(Right))
        Made.Aliases.push_back({nodeFor(Left), nodeFor(Right)});
    });
    return std::move(Made);
  }

private:
  bool isInside(NodeId Node) const { return Node != NoNode && Inside[Node]; }

  /// A node that is not inside starts out as it was solved, and nothing else flows into it.
  NodeId nodeFor(NodeId Old) {
    if (Old == NoNode)
      return NoNode;
    if (Renumbered[Old] != NoNode)
      return Renumbered[Old];
    Renumbered[Old] = Made.Nodes.size();
    Node &Border = Made.Nodes.emplace_back(Node{.Origin = Whole.Nodes[Old].Origin});
    if (Old < From.Border.size()) {
      const Pointer &Known = From.Solved[Old];
      Border.MayBeRaw = Known.MayBeRaw;
      Border.MayBeNull = Known.MayBeNull;
      Border.Pinned = Known.Pinned;
      if (Known.Escapes)
        Made.Escapes.emplace_back(Renumbered[Old], Known.Escapes);
    }
    return Renumbered[Old];
  }

  void copyFlows() {
    ArrayRef<Comparison> Comparisons = Whole.Comparisons;
    for (auto [Index, F] : enumerate(Whole.Flows)) {
      if (!Comparisons.empty() && Comparisons.front().FirstFlow == Index) {
        if (const Comparison &C = Comparisons.front(); Inside[C.Meeting])
          Made.Comparisons.push_back({C.At, nodeFor(C.Meeting),
                                      static_cast<unsigned>(Made.Flows.size()), C.Left, C.Right});
        Comparisons = Comparisons.drop_front();
      }
      if (!Inside[F.From.Node] && !Inside[F.To])
        continue;
      Flow &Copy = Made.Flows.emplace_back(F);
      for (NodeId *Node : {&Copy.From.Node, &Copy.To})
        *Node = nodeFor(*Node);
    }
  }

  void copyAccesses() {
    for (const Access &A : Whole.Accesses) {
      if (!Inside[A.Where.Node] && !isInside(A.Source.Node) && !isInside(A.Content))
        continue;
      Access &Copy = Made.Accesses.emplace_back(A);
      for (NodeId *Node : {&Copy.Where.Node, &Copy.Source.Node, &Copy.Content})
        *Node = nodeFor(*Node);
    }
  }

  unsigned copyInterface(unsigned Index) {
    Interface &Copy = Made.Interfaces.emplace_back(Whole.Interfaces[Index]);
    for (NodeId &Node : concat<NodeId>(Copy.Parameters, Copy.Results))
      Node = nodeFor(Node);
    Copy.IsFixed |= Index < From.NumSolvedInterfaces && From.Solved.isFixed(Index);
    if (Copy.Owner)
      Made.InterfaceOf[Copy.Owner] = Made.Interfaces.size() - 1;
    return Made.Interfaces.size() - 1;
  }

  void copyInterfaces() {
    auto HasNodeInside = [&](unsigned Index) {
      return any_of(Whole.Interfaces[Index].nodes(), [&](NodeId N) { return isInside(N); });
    };
    for (NodeId Node : Inside.set_bits())
      if (const Function *Code = Whole.Nodes[Node].Code)
        copyInterface(Whole.InterfaceOf.lookup(Code));
    for (auto [Index, Declared] : enumerate(Whole.Interfaces))
      if (Declared.Owner && HasNodeInside(Index) && !Made.InterfaceOf.contains(Declared.Owner))
        copyInterface(Index);
    for (const CallSite &Call : Whole.Calls)
      if (Call.Callee != NoNode && (Inside[Call.Callee] || HasNodeInside(Call.Interface)))
        Made.Calls.push_back({Call.At, copyInterface(Call.Interface),
                              Inside[Call.Callee] ? nodeFor(Call.Callee) : NoNode});
  }

  const Slicer &From;
  const FlowGraph &Whole;
  const BitVector Inside;
  std::vector<NodeId> Renumbered;
  FlowGraph Made;
};

Slicer::Slicer(const FlowGraph &Whole, const PointsTo &Solved)
    : Whole(Whole), Solved(Solved), Border(Whole.Nodes.size()), NumSolvedFlows(Whole.Flows.size()),
      NumSolvedAccesses(Whole.Accesses.size()), NumSolvedInterfaces(Whole.Interfaces.size()) {
  for (NodeId Node : seq<NodeId>(Border.size()))
    Border[Node] = Solved[Node].Targets.empty();
  for (auto [Index, F] : enumerate(Whole.Flows))
    if (!Border[F.From.Node])
      OpenFlows.push_back(Index);
  for (auto [Index, A] : enumerate(Whole.Accesses))
    if (!Border[A.Where.Node] && !(isBorder(A.Content) && isBorder(A.Source.Node)))
      OpenAccesses.push_back(Index);
}

void Slicer::forEachAlias(function_ref<void(NodeId, NodeId)> Visit) const {
  for (auto [Left, Right] : Whole.Aliases)
    Visit(Left, Right);
  for (unsigned Index : seq<unsigned>(NumSolvedInterfaces))
    if (const unsigned Group = Solved.groupOf(Index); Group != Index)
      for (auto [Left, Right] :
           zip_equal(Whole.Interfaces[Index].nodes(), Whole.Interfaces[Group].nodes()))
        if (Left != NoNode)
          Visit(Left, Right);
}

BitVector Slicer::nodesAround(ArrayRef<const Variable *> Seeds) const {
  BitVector Inside(Whole.Nodes.size());
  if (Seeds.empty())
    return Inside;
  Partition Parts(Whole.Nodes.size());
  auto Connect = [&](NodeId Left, NodeId Right) {
    if (!isBorder(Right) && !isBorder(Left))
      Parts.join(Left, Right);
  };
  auto ConnectFlow = [&](const Flow &F) { Connect(F.From.Node, F.To); };
  auto ConnectAccess = [&](const Access &A) {
    Connect(A.Where.Node, A.Content);
    Connect(A.Where.Node, A.Source.Node);
  };
  for (unsigned Index : OpenFlows)
    ConnectFlow(Whole.Flows[Index]);
  for (unsigned Index : OpenAccesses)
    ConnectAccess(Whole.Accesses[Index]);
  for_each(drop_begin(Whole.Flows, NumSolvedFlows), ConnectFlow);
  for_each(drop_begin(Whole.Accesses, NumSolvedAccesses), ConnectAccess);
  forEachAlias(Connect);
  for (auto [Node, Facts] : enumerate(Whole.Nodes))
    if (!isBorder(Node) && Facts.Code)
      for (NodeId Port : Whole.Interfaces[Whole.InterfaceOf.lookup(Facts.Code)].nodes())
        Connect(Node, Port);
  for (const CallSite &Call : Whole.Calls)
    if (!isBorder(Call.Callee))
      for (NodeId Port : Whole.Interfaces[Call.Interface].nodes())
        Connect(Call.Callee, Port);

  BitVector Chosen(Whole.Nodes.size());
  for (const Variable *Seed : Seeds)
    if (const NodeId Own = Whole.NodeOf.lookup(Seed->Storage); !isBorder(Own))
      Chosen.set(Parts.find(Own));
  for (NodeId Node : seq<NodeId>(Whole.Nodes.size()))
    if (!isBorder(Node) && Chosen[Parts.find(Node)])
      Inside.set(Node);
  return Inside;
}

FlowGraph Slicer::sliceOf(BitVector Inside) const {
  return Copier(*this, std::move(Inside)).copy();
}

} // namespace rmstruct
