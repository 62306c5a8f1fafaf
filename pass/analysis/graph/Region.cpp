//===- Region.cpp - The islands of a flow graph that a round works on -----===//

#include "analysis/graph/Region.h"

#include "support/Indices.h"

using namespace llvm;

namespace rmstruct {
namespace {

bool isOnIsland(NodeId Node) { return Node > NullNode && Node != NoNode; }

/// One of the nodes that \p A joins.
NodeId anchorOf(const Access &A) {
  if (isOnIsland(A.Where.Node))
    return A.Where.Node;
  return A.Content != NoNode ? A.Content : A.Source.Node;
}

/// The members are the nodes of \p Graph, followed by its interfaces.
Partition findIslands(const FlowGraph &Graph) {
  const NodeId FirstInterface = Graph.Nodes.size();
  Partition Islands(FirstInterface + Graph.Interfaces.size());
  auto Join = [&](NodeId Left, NodeId Right) {
    if (isOnIsland(Right) && isOnIsland(Left))
      Islands.join(Left, Right);
  };
  for (const Flow &F : Graph.Flows)
    Join(F.From.Node, F.To);
  for (const Access &A : Graph.Accesses) {
    Join(A.Where.Node, A.Content);
    Join(A.Where.Node, A.Source.Node);
  }
  for (auto [Left, Right] : Graph.Aliases)
    Join(Left, Right);
  for (auto [Index, Declared] : enumerate(Graph.Interfaces)) {
    for (NodeId Port : Declared.nodes())
      Join(FirstInterface + Index, Port);
    Join(FirstInterface + Index, Graph.nodeOrRaw(Declared.Owner));
  }
  for (const CallSite &Call : Graph.Calls)
    Join(FirstInterface + Call.Interface, Call.Callee);
  return Islands;
}

template <typename List, typename Predicate>
std::vector<unsigned> indicesWhere(const List &All, Predicate Holds) {
  std::vector<unsigned> Indices;
  for (auto [Index, Item] : enumerate(All))
    if (Holds(Item))
      Indices.push_back(Index);
  return Indices;
}

template <typename List> std::vector<unsigned> indicesOf(const List &All) {
  const auto Indices = seq<unsigned>(All.size());
  return {Indices.begin(), Indices.end()};
}

bool isIndirect(const CallSite &Call) { return Call.Callee != NoNode; }

} // namespace

Region::Region(const FlowGraph &Whole)
    : Nodes(indicesOf(Whole.Nodes)), Flows(indicesOf(Whole.Flows)),
      Accesses(indicesOf(Whole.Accesses)), Comparisons(indicesOf(Whole.Comparisons)),
      Interfaces(indicesOf(Whole.Interfaces)), Calls(indicesWhere(Whole.Calls, isIndirect)),
      Hints(indicesOf(Whole.Hints)), Escapes(indicesOf(Whole.Escapes)),
      Aliases(indicesOf(Whole.Aliases)) {}

Region::Region(const FlowGraph &Graph, const Seeds &Around) {
  const NodeId FirstInterface = Graph.Nodes.size();
  const std::vector<unsigned> IslandOf = findIslands(Graph).takeLeaders();
  BitVector Chosen(IslandOf.size());
  for (NodeId Node : make_filter_range(Around.Nodes, isOnIsland))
    Chosen.set(IslandOf[Node]);
  for (unsigned Index : Around.Interfaces)
    Chosen.set(IslandOf[FirstInterface + Index]);
  auto Has = [&](unsigned Member) -> bool { return Chosen[IslandOf[Member]]; };

  Nodes = indicesWhere(seq(FirstInterface), [&](NodeId N) { return !isOnIsland(N) || Has(N); });
  Flows = indicesWhere(Graph.Flows, [&](const Flow &F) { return Has(F.To); });
  Accesses = indicesWhere(Graph.Accesses, [&](const Access &A) { return Has(anchorOf(A)); });
  Comparisons = indicesWhere(Graph.Comparisons, [&](const auto &C) { return Has(C.Meeting); });
  Interfaces = indicesWhere(seq<unsigned>(FirstInterface, IslandOf.size()), Has);
  Calls = indicesWhere(Graph.Calls, [&](const CallSite &Call) {
    return isIndirect(Call) && Has(FirstInterface + Call.Interface);
  });
  Hints = indicesWhere(Graph.Hints, [&](const Hint &H) { return Has(H.Node); });
  Escapes = indicesWhere(Graph.Escapes, [&](const auto &Escape) { return Has(Escape.first); });
  Aliases = indicesWhere(Graph.Aliases, [&](const auto &Alias) { return Has(Alias.first); });
}

} // namespace rmstruct
