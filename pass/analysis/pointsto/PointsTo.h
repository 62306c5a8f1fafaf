//===- PointsTo.h - Where each pointer can point --------------------------===//
//
// Targets flow along the graph's edges, in their direction only. Nodes that
// must share one form are unified instead: a holder with all that is loaded from
// or stored to it, and the functions that one call can reach. Only leaves that
// are declared as pointers are holders; a pointer kept anywhere else escapes.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_POINTSTO_H
#define RMSTRUCT_ANALYSIS_POINTSTO_POINTSTO_H

#include "analysis/graph/Region.h"
#include "analysis/pointsto/Object.h"

#include "llvm/Support/Allocator.h"

#include <set>

namespace rmstruct {

/// Finds a node's target by the identity of its object and the key of its location.
class TargetIndex {
public:
  std::optional<unsigned> find(NodeId Node, llvm::ArrayRef<Target> Targets, const void *In,
                               const Location &Where) const;
  /// Must follow each addition to \p Targets.
  void noteLast(NodeId Node, llvm::ArrayRef<Target> Targets);

private:
  /// Most nodes have so few targets that a search is faster than the table.
  static constexpr size_t MaxSearched = 8;

  llvm::DenseMap<std::tuple<NodeId, const void *, uint64_t>, unsigned> Table;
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
  PointsTo();
  ~PointsTo();

  /// Solves \p Part afresh, and keeps what is known of the other islands. Holders are numbered
  /// after the nodes of \p Graph, so if that grows, it must leave out the numbers below `size`.
  void solve(const FlowGraph &Graph, const Region &Part, ShapeTable &Table);

  size_t size() const { return Pointers.size(); }
  /// The leaders among the nodes and holders that were solved last.
  llvm::ArrayRef<NodeId> latestLeaders() const { return LatestLeaders; }
  NodeId leader(NodeId Node) const { return Leaders[Node]; }
  const Pointer &operator[](NodeId Node) const { return Pointers[Leaders[Node]]; }
  /// The indices of the targets of a latest \p Leader that may cover \p Where in \p In.
  llvm::SmallVector<unsigned, 2> findTargets(NodeId Leader, const Object &In,
                                             const Location &Where) const;

  /// Interfaces that must keep one signature between them have the same group.
  unsigned groupOf(unsigned Interface) const { return Groups[Interface]; }
  bool isFixed(unsigned Interface) const { return Fixed[Groups[Interface]]; }

  auto objects() const {
    return llvm::make_pointee_range(
        llvm::make_filter_range(ObjectAt, [](const Object *Own) { return Own != nullptr; }));
  }
  auto latestObjects() const { return llvm::make_pointee_range(LatestObjects); }
  /// The variable whose address \p Node is; null if that is not tracked or has escaped.
  Object *objectAt(NodeId Node) const;

  /// No summaries are made, for a reader that asks about each variable at each pointer.
  bool KeepsApart = false;

private:
  class Propagation;
  class Solver;
  struct State;

  llvm::SpecificBumpPtrAllocator<Object> Objects;
  std::set<Likeness> Kinds;
  std::vector<Object *> LatestObjects;
  std::vector<NodeId> LatestLeaders;
  /// For each of the graph's nodes that is a tracked variable's address.
  std::vector<Object *> ObjectAt;
  TargetIndex Index;
  std::vector<Pointer> Pointers;
  std::vector<State> States;
  std::vector<NodeId> Leaders;
  std::vector<unsigned> Groups;
  std::vector<bool> Fixed;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_POINTSTO_H
