//===- Calls.h - What a call does with its pointers -----------------------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_CALLS_H
#define RMSTRUCT_ANALYSIS_GRAPH_CALLS_H

#include "analysis/graph/GraphBuilder.h"
#include "analysis/objects/Library.h"

namespace rmstruct {

class CallCollector : protected GraphBuilder {
protected:
  using GraphBuilder::GraphBuilder;

  void addCall(llvm::CallBase &Call, unsigned Index, NodeId Callee);
  void redirect(CallSite &Call, unsigned Index);
  void passAll(llvm::iterator_range<llvm::Use *> Operands, llvm::ArrayRef<NodeId> Nodes,
               llvm::Instruction &At);
  void addForeignCall(llvm::CallBase &Call);
  void addHeapCall(llvm::CallBase &Call, HeapCall Heap);

private:
  Offset lengthOf(const BlockArgument &Block, llvm::CallBase &Call);
  /// The library hands \p Comparator pointers to the elements of \p Block. They stay plain, since
  /// its address has escaped, but what it does with them counts like any other use.
  void addCallback(llvm::CallBase &Call, llvm::Value &Comparator, NodeId Block,
                   const Offset &Length, llvm::Value &ElementSize);
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_CALLS_H
