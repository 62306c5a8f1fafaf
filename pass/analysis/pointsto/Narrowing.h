//===- Narrowing.h - Which objects a virtual function can be given --------===//
//
// Without this, each override would seem to get the objects of every class. A
// narrowing lets a target through only once a write has been seen that may put one
// of its class tags there. Every write that can is shown here: a tag that is used
// as anything but a pointer escapes, and its class is then not lowered at all.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ANALYSIS_POINTSTO_NARROWING_H
#define RMSTRUCT_ANALYSIS_POINTSTO_NARROWING_H

#include "analysis/pointsto/PointsTo.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace rmstruct {

class Narrowing {
public:
  /// A target of a narrowing's node.
  struct Arrival {
    NodeId Node;
    Target At;
  };

  Narrowing(const FlowGraph &Graph, const Region &Part);

  bool isNeeded() const { return IsNeeded; }
  /// If not, the target waits for a write.
  bool admits(NodeId Node, Object *In, const Location &Where);
  /// On trial, a call that raw memory reaches is given up, and should not spoil its callees.
  bool stopsRaw(NodeId Node) const { return IsOnTrial && classesAt(Node); }
  /// The tag has been read through the pointer.
  bool stopsNull(NodeId Node) const { return classesAt(Node); }
  /// \p A writes to \p Holders of \p In. Returns the targets that should try again.
  std::vector<Arrival> noteWrite(const Access &A, const Object &In, llvm::ArrayRef<NodeId> Holders);

private:
  struct Word {
    /// Null stands for any tag.
    llvm::SmallPtrSet<const llvm::Value *, 2> Tags;
    std::vector<Arrival> Waiting;
  };

  const llvm::MDNode *classesAt(NodeId Node) const {
    return IsNeeded && Node < Graph.Nodes.size() ? Graph.Nodes[Node].Classes : nullptr;
  }

  const FlowGraph &Graph;
  bool IsNeeded = false;
  bool IsOnTrial = false;
  /// By holder, before any is unified. An object without a shape has just one, by its own node.
  llvm::DenseMap<NodeId, Word> Words;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_POINTSTO_NARROWING_H
