//===- Region.h - The islands of a flow graph that a round works on -------===//
//
// An island is closed: no flow, access, alias or call joins one of its nodes to
// another island. So nothing that is decided for it depends on the others, and
// it can be planned again while they keep their results.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_REGION_H
#define RMSTRUCT_ANALYSIS_GRAPH_REGION_H

#include "analysis/graph/FlowGraph.h"

namespace rmstruct {

/// Some nodes and interfaces of a graph, in any order. Those that are on no island are ignored.
struct Seeds {
  std::vector<NodeId> Nodes;
  std::vector<unsigned> Interfaces;

  void add(const FlowGraph &Graph, const Variable &Var) {
    Nodes.push_back(Graph.nodeOrRaw(Var.Storage));
  }
  void add(const Access &A) { Nodes.insert(Nodes.end(), {A.Where.Node, A.Source.Node}); }
};

/// Whole islands, as ascending indices into the lists of their graph. `RawNode` and `NullNode`
/// belong to every region.
struct Region {
  Region() = default;
  explicit Region(const FlowGraph &Whole);
  Region(const FlowGraph &Graph, const Seeds &Around);

  std::vector<NodeId> Nodes;
  std::vector<unsigned> Flows;
  std::vector<unsigned> Accesses;
  std::vector<unsigned> Comparisons;
  std::vector<unsigned> Interfaces;
  /// Only the indirect ones: a direct call is no more than its flows and aliases.
  std::vector<unsigned> Calls;
  std::vector<unsigned> Hints;
  std::vector<unsigned> Escapes;
  std::vector<unsigned> Aliases;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_REGION_H
