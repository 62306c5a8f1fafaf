//===- GraphBuilder.h - Turn values into the nodes and edges of a flow graph ===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_GRAPHBUILDER_H
#define RMSTRUCT_ANALYSIS_GRAPH_GRAPHBUILDER_H

#include "analysis/graph/FlowGraph.h"

namespace rmstruct {

inline bool isPointer(const llvm::Value *V) { return V->getType()->isPointerTy(); }

/// Whether \p V can be an address or have one inside, other than as a number that code computes.
inline bool mayHoldAddress(const llvm::Value *V) {
  return isPointer(V) || V->getType()->isAggregateType() ||
         (llvm::isa<llvm::Constant>(V) && !llvm::isa<llvm::ConstantData>(V));
}

/// What the collector says of any use, whichever instruction makes it.
class GraphBuilder {
public:
  GraphBuilder(FlowGraph &Graph, TypeShapes &Types, Addresses &Routes)
      : Graph(Graph), Types(Types), Routes(Routes), DL(Types.table().dataLayout()) {}

protected:
  NodeId newNode(llvm::Value *Origin);
  NodeId nodeFor(llvm::Value *V);
  void addVariable(Variable &V);
  Address addressOf(llvm::Value *Pointer);
  LazyPath extentOf(llvm::Type *T);

  void flow(llvm::Use &Operand, NodeId To, llvm::Instruction *At);
  void add(Access Made);
  void relate(llvm::Instruction &I, llvm::Value *Left, llvm::Value *Right);
  void suggest(llvm::Value *Pointer, const Shape *Pointee);
  void noteType(llvm::GEPOperator &GEP);
  /// The pointer in \p Operand stays one pointer, behind which \p Extent stays in order.
  NodeId pin(llvm::Use &Operand, LazyPath Extent, bool Writes, Reason Why);
  /// Every address in \p V, which may be an aggregate or a constant expression, escapes.
  void escape(llvm::Value *V, Blame Cause);
  /// The addresses that are hidden in the operands of \p I which are no pointers escape.
  void escapeConstants(llvm::Instruction &I, unsigned Skipped = 0);
  /// The pointers in \p Result come from code that the pass does not see.
  void defineRaw(llvm::Value *Result);

  FlowGraph &Graph;
  TypeShapes &Types;
  Addresses &Routes;
  const llvm::DataLayout &DL;

private:
  void escapeInside(llvm::Constant &C, Blame Cause);

  llvm::SmallPtrSet<llvm::Constant *, 16> Scanned;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_GRAPHBUILDER_H
