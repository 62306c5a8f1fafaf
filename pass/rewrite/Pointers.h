//===- Pointers.h - Flows, choices and comparisons of pointers ------------===//
//
// All lanes of a pointer are at the same element, and are null together.
//
//   %p = select %c, ptr @a, ptr @b      %p.x = select %c, ptr @a.x, ptr @b.x
//   %same = icmp eq ptr %p, @a          %p.y = select %c, ptr @a.y, ptr @b.y
//                                       %same = icmp eq ptr %p.x, @a.x
//
//===----------------------------------------------------------------------===//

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
