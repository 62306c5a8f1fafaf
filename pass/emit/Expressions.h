//===- Expressions.h - Write the values of a function as expressions ------===//
//
// Up to 64 bits, all arithmetic is in `int`, `unsigned` or their 64-bit kin, whose
// rules are the same in both dialects. It is signed only where it cannot overflow.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_EXPRESSIONS_H
#define RMSTRUCT_EMIT_EXPRESSIONS_H

#include "emit/Expr.h"
#include "emit/Locals.h"

namespace llvm {
class ScalarEvolution;
} // namespace llvm

namespace rmstruct {

class Expressions {
public:
  Expressions(Unit &File, Locals &Vars, llvm::ScalarEvolution &SE)
      : File(File), Vars(Vars), SE(SE) {}

  /// Stores the value of \p I in its variable, or does what \p I does. Without the semicolon.
  std::string statement(llvm::Instruction &I);
  /// \p V, for something of type \p To to be assigned from.
  std::string assigned(llvm::Value *V, CType To);
  Condition condition(llvm::Value *V);

private:
  Expr of(llvm::Value *V);
  /// The signed or the unsigned reading of \p V.
  Expr reading(llvm::Value *V, bool Signed) { return reading(of(V), *V, Signed); }
  Expr reading(const Expr &Given, const llvm::Value &V, bool Signed);
  Expr literal(const llvm::APSInt &Number, unsigned Bits, bool IsMask = false);
  Expr cast(const Expr &Given, CType To, unsigned Bits);
  Expr native(const Expr &Given, bool Signed);
  Expr assignable(Expr Given, const llvm::Value &V, CType To);
  void unify(Expr &A, Expr &B, CType Common, unsigned Bits);
  Expr finish(Expr Made, llvm::Value &V);
  Expr refuse(llvm::Value &At, const llvm::Twine &Subject);
  std::string assignment(const std::string &Target, CType To, llvm::Value &V, Expr Given);

  Expr compute(llvm::Instruction &I);
  Expr arithmetic(llvm::BinaryOperator &I);
  Expr bitwise(llvm::BinaryOperator &I);
  Expr shift(llvm::BinaryOperator &I);
  Expr division(llvm::BinaryOperator &I);
  Expr choice(llvm::SelectInst &I);
  Expr conversion(llvm::CastInst &I);
  Condition comparison(llvm::CmpInst &I);
  std::optional<Condition> logic(llvm::Instruction &I);
  Expr call(llvm::CallInst &I);
  Expr fifoCall(llvm::CallInst &I);
  Expr element(llvm::Instruction &Access);
  std::string subscripted(const Place &At);

  Unit &File;
  Locals &Vars;
  llvm::ScalarEvolution &SE;
  /// What the statement at hand assigns to. It is spared a cast, so that `+=` can be written.
  std::string Target;
};

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_EXPRESSIONS_H
