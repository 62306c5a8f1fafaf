//===- Cycles.h - The pointers that come back to themselves ---------------===//

#ifndef RMSTRUCT_GRAPH_CYCLES_H
#define RMSTRUCT_GRAPH_CYCLES_H

#include "graph/FlowGraph.h"

namespace rmstruct {

/// A step on a cycle can be taken any number of times: in a loop, by calls or through memory.
class Cycles {
public:
  explicit Cycles(const FlowGraph &Graph);

  bool contains(const Flow &F) const { return Component[F.From.Node] == Component[F.To]; }
  /// Whether no cycle leads from \p Node through another.
  bool isAlone(NodeId Node) const { return Sizes[Component[Node]] == 1; }

private:
  std::vector<unsigned> Component;
  std::vector<size_t> Sizes;
};

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_CYCLES_H
