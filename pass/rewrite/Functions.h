//===- Functions.h - New signatures, and the calls and returns to match ---===//
//
// The ports are in this order: parameters, pools, output pointers.
//
// All that one call can reach change together, so a call and its callee agree.
//
//   define {i64, i32} @f(ptr %p)        define void @f(ptr %p.x, ptr %p.y,
//                                                      ptr %result.a, ptr %result.b)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_REWRITE_FUNCTIONS_H
#define RMSTRUCT_REWRITE_FUNCTIONS_H

#include "rewrite/Joins.h"

namespace rmstruct {

class FunctionRewriter : DraftWriter {
public:
  FunctionRewriter(Draft &Code, Joins &Joined);

  /// Null if the signature stays as it is.
  const Signature *changeOf(unsigned Interface) const {
    return Changes[R.Points.groupOf(Interface)];
  }
  void updateAttributes(const Body &Own);
  /// Moves the body to a new function. The old one stays until `removeOldFunctions`.
  llvm::Function *rewriteFunction(const Signature &S, llvm::Function &Old);
  /// Those of the last function that was rewritten.
  void rewriteReturns(const Signature &S);
  void rewriteCall(const Signature &S, llvm::CallBase &Old);
  void removeOldFunctions();

private:
  llvm::FunctionType *typeOf(const Signature &S) const;
  llvm::AttributeList attributesOf(const Signature &S, llvm::AttributeList Old) const;
  template <typename FunctionOrCall>
  void dropStaleAttributes(const Interface &Declared, FunctionOrCall &Holder) const;
  void send(const Channel &C, llvm::Use &Operand, Values &Ports);
  void receive(const Channel &C, llvm::Value *Old, Values Ports);

  Joins &Joined;
  /// For each group of interfaces.
  std::vector<const Signature *> Changes;
  llvm::MapVector<llvm::Function *, llvm::Function *> Successors;
  llvm::SmallVector<llvm::ReturnInst *, 4> Returns;
  /// The parameters that the results go through.
  Values Outputs;
};

} // namespace rmstruct

#endif // RMSTRUCT_REWRITE_FUNCTIONS_H
