//===- Object.h - What a pointer can point into ---------------------------===//
//
// N variables that go down one chain of N calls would make N * N targets. So past
// a few, the variables of one kind that reach a pointer become one target, a
// summary. A pointer further on has a summary of its own, with that one as a member:
// the sets are shared, and still exact.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_OBJECT_H
#define RMSTRUCT_ANALYSIS_POINTSTO_OBJECT_H

#include "analysis/graph/FlowGraph.h"

namespace rmstruct {

/// All that the analysis asks of a variable, and so what those in one summary have in common: the
/// shape, what may follow it, the skew of the address, and whether a hint is wanted.
using Likeness = std::tuple<const Shape *, Beyond, int64_t, bool>;

/// A tracked variable for one round, or a summary of them.
struct Object {
  /// For a summary, that of its first member, which is like all the others.
  Variable *Var;
  /// The node of the variable's address.
  NodeId Node;
  /// Its shape, open at the root so that a pointer can step past it.
  const Shape *Space;
  const Likeness *Kind;
  /// For each leaf, the node of the pointers in it, or `NoNode`.
  llvm::SmallVector<NodeId, 0> Holders = {};
  Blame Escaped = {};
  /// The pointer that the summary belongs to; `NoNode` for a variable.
  NodeId Owner = NoNode;
  llvm::SmallVector<Object *, 0> Members = {};
  /// The summaries that it is a member of.
  llvm::SmallVector<Object *, 0> Summaries = {};

  bool isSummary() const { return Owner != NoNode; }
  /// A pointer has one summary of each kind.
  const void *identity() const { return isSummary() ? static_cast<const void *>(Kind) : this; }
};

struct Target {
  Object *In;
  Location Where;
  /// How often solving has widened the location.
  uint8_t Growths = 0;
};

using ObjectSet = llvm::SmallPtrSetImpl<const Object *>;

/// Visits the variables that \p Whole stands for, but not those behind an object in \p Seen.
void forEachVariable(const Object &Whole, ObjectSet &Seen,
                     llvm::function_ref<void(Variable &)> Visit);

/// Whether two targets may be in one variable is whether their keys are equal.
class OverlapKey {
public:
  OverlapKey(llvm::ArrayRef<Target> Left, llvm::ArrayRef<Target> Right);

  const void *operator()(const Target &T) const {
    return Summarised.contains(T.In->Kind) ? static_cast<const void *>(T.In->Kind) : T.In;
  }

private:
  llvm::SmallPtrSet<const Likeness *, 2> Summarised;
};

/// Makes the summaries of one solution.
class Summariser {
public:
  explicit Summariser(llvm::SpecificBumpPtrAllocator<Object> &Memory) : Memory(Memory) {}

  /// Whether \p In joins a summary at a pointer that has \p NumTargets already.
  static bool isWanted(const Object &In, size_t NumTargets);
  Object *makeFor(const Object &First, NodeId Owner);
  /// Returns whether \p Member is new to \p Summary.
  bool enrol(Object &Summary, Object &Member);
  /// A summary counts as escaped once none of \p Variables is left in it.
  void dropEmpty(llvm::ArrayRef<Object *> Variables);

private:
  llvm::SpecificBumpPtrAllocator<Object> &Memory;
  std::vector<Object *> Made;
  llvm::DenseSet<std::pair<Object *, Object *>> Enrolled;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_OBJECT_H
