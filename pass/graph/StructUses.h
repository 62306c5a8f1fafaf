//===- StructUses.h - Which memory is used as a struct, followed or not ---===//
//
// Points-to gives up on memory that escapes, so it cannot tell whether the report
// is complete. This walks back from each use of a struct type instead, through
// packed and foreign memory too: a load may read any store to a like field.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_GRAPH_STRUCTUSES_H
#define RMSTRUCT_GRAPH_STRUCTUSES_H

#include "graph/FlowGraph.h"

namespace rmstruct {

/// The struct of the greatest rank that each origin of pointers is used as.
struct StructUses {
  /// A call for which \p IsOpen holds may reach any function of its type whose address is taken.
  StructUses(const FlowGraph &Graph, llvm::function_ref<bool(const CallSite &)> IsOpen);

  /// Null where there is none.
  std::vector<const Shape *> OfNode;
  /// The same for the slots, globals and constant addresses that have no node.
  llvm::MapVector<llvm::Value *, const Shape *> Unfollowed;
};

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_STRUCTUSES_H
