//===- StructUses.h - Which memory is used as a struct, followed or not ---===//
//
// Points-to gives up on memory that escapes, so it cannot tell whether the report
// is complete. This walks back from each use of a struct type instead, over its
// `Sources`. Where the way is lost, the pointer at that place stands for the memory.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_GRAPH_STRUCTUSES_H
#define RMSTRUCT_GRAPH_STRUCTUSES_H

#include "graph/Sources.h"

namespace rmstruct {

/// The struct of the greatest rank that each origin of pointers is used as.
struct StructUses {
  StructUses(const FlowGraph &Graph, GroupOfInterface GroupOf);

  /// Null where there is none.
  std::vector<const Shape *> OfNode;
  /// The same for the slots, globals and constant addresses that have no node.
  llvm::MapVector<llvm::Value *, const Shape *> Unfollowed;
  /// The nodes that have no source in the module, or that foreign code gives a value.
  llvm::DenseSet<NodeId> FromUnknown;
};

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_STRUCTUSES_H
