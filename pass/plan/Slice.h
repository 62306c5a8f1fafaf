//===- Slice.h - The part of a flow graph that a few variables are in -----===//
//
// Conflicts concern few variables, and take several rounds to settle. Those
// rounds run on a slice. They only choose shapes and clones: the plan comes from
// rounds on whole islands, so a poor slice cannot make it wrong.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_PLAN_SLICE_H
#define RMSTRUCT_PLAN_SLICE_H

#include "analysis/pointsto/PointsTo.h"

#include "llvm/ADT/BitVector.h"

namespace rmstruct {

class Slicer {
public:
  /// A slice has what is connected to its variables, up to the nodes that have no target in
  /// \p Solved, and takes their flags from there. \p Whole may grow afterwards.
  Slicer(const FlowGraph &Whole, const PointsTo &Solved);

  llvm::BitVector nodesAround(llvm::ArrayRef<const Variable *> Seeds) const;
  FlowGraph sliceOf(llvm::BitVector Inside) const;

private:
  class Copier;

  bool isBorder(NodeId Node) const {
    return Node == NoNode || (Node < Border.size() && Border[Node]);
  }
  /// Also visits the pairs that \p Solved has unified because one call reaches both.
  void forEachAlias(llvm::function_ref<void(NodeId, NodeId)> Visit) const;

  const FlowGraph &Whole;
  const PointsTo &Solved;
  /// The nodes at which a slice ends. Those that were added later are not among them.
  llvm::BitVector Border;
  /// The flows and accesses that start at no border, of those that `Solved` has seen. In a large
  /// program they are few.
  std::vector<unsigned> OpenFlows;
  std::vector<unsigned> OpenAccesses;
  size_t NumSolvedFlows;
  size_t NumSolvedAccesses;
  size_t NumSolvedInterfaces;
};

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_SLICE_H
