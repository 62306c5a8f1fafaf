//===- PointsTo.h - Where each pointer can point --------------------------===//
//
// Targets flow along the graph's edges, in their direction only. Nodes that
// must share one form are unified instead: a slot with all that is loaded from
// or stored to it, and the functions that one call can reach. Only leaves that
// are declared as pointers are slots; a pointer kept anywhere else escapes.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_H
#define RMSTRUCT_ANALYSIS_POINTSTO_H

#include "analysis/FlowGraph.h"

namespace rmstruct {

/// A tracked variable, for one round.
struct Object {
  Variable *Var;
  /// Its shape, open at the root so that a pointer can step past it.
  const Shape *Space;
  /// For each leaf, the node of the pointers in it, or `NoNode`.
  llvm::SmallVector<NodeId, 0> Slots;
  Blame Escaped;
};

struct Target {
  Object *In;
  Spot Position;
};

/// A class of unified nodes.
struct Pointer {
  std::vector<Target> Targets;
  bool MayBeRaw = false;
  bool MayBeNull = false;
  Blame Pinned;
  /// Why code that the pass does not see has it.
  Blame Escapes;

  bool isAlwaysNull() const { return Targets.empty() && !MayBeRaw; }
};

/// After solving, an object that has escaped is no target any more: it is raw memory.
class PointsTo {
public:
  PointsTo(const FlowGraph &Graph, Variables &Vars, ShapeTable &Table);

  /// The graph's nodes come first, then the slots.
  size_t size() const { return Pointers.size(); }
  NodeId leader(NodeId Node) const { return Leaders[Node]; }
  const Pointer &operator[](NodeId Node) const { return Pointers[Leaders[Node]]; }

  /// Interfaces that must keep one signature between them have the same group.
  unsigned groupOf(unsigned Interface) const { return Groups[Interface]; }
  bool isFixed(unsigned Interface) const { return Fixed[Groups[Interface]]; }

  std::deque<Object> &objects() { return Objects; }
  const std::deque<Object> &objects() const { return Objects; }
  /// Null if \p Var is not tracked or has escaped.
  Object *objectOf(const Variable *Var) const;

private:
  class Solver;

  std::deque<Object> Objects;
  llvm::DenseMap<const Variable *, Object *> ObjectOf;
  std::vector<Pointer> Pointers;
  std::vector<NodeId> Leaders;
  std::vector<unsigned> Groups;
  std::vector<bool> Fixed;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_H
