//===- Pointers.h - Flows, choices and comparisons of pointers ------------===//

#ifndef RMSTRUCT_REWRITE_POINTERS_H
#define RMSTRUCT_REWRITE_POINTERS_H

#include "rewrite/Draft.h"

namespace rmstruct {

class PointerRewriter : DraftWriter {
public:
  explicit PointerRewriter(Draft &Code) : DraftWriter(Code) {}

  Values convert(const Address &From, llvm::Value *Operand, const View &To);
  void rewriteFlows(llvm::ArrayRef<Flow> Flows);
  void rewriteChoice(llvm::Instruction &Old);
  void fillPhi(llvm::PHINode &Old);
  void rewriteComparison(const Comparison &C);
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_POINTERS_H
