//===- Expr.h - The text of an expression, and what its value means -------===//
//
// An integer of N bits in IR has no sign. Its expression may have any type, and its
// value is always the IR's modulo 2^N. Most operations need no more, so a cast is
// written only where one needs the signed or the unsigned reading itself.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_EXPR_H
#define RMSTRUCT_EMIT_EXPR_H

#include "emit/Dialect.h"

#include <optional>

namespace rmstruct {

/// The outermost operator.
enum class Binding : uint8_t { Unary, Not, Product, Sum, Shift, Relation, Bits, And, Or, Choice };

struct Expr {
  std::string Text;
  CType Type;
  Binding Binds = Binding::Unary;
  /// The value is the signed reading of the IR's bits, or the unsigned one. It may be both.
  bool IsSignedValue = false;
  bool IsUnsignedValue = false;
  /// Of a literal.
  std::optional<llvm::APSInt> Number = {};
  /// Of a binary operator: how it is spelled, how long its left operand is, and whether its right
  /// one has been put in parentheses.
  llvm::StringRef Operator = {};
  size_t LeftLength = 0;
  bool IsRightEnclosed = false;

  bool isValue(bool Signed) const { return Signed ? IsSignedValue : IsUnsignedValue; }
  /// Adds what follows from the type, for an IR value of \p Bits.
  Expr &settle(unsigned Bits);
};

/// Each has the parentheses that precedence needs, and those that compilers ask for.
Expr prefixed(llvm::StringRef Operator, const Expr &Operand, CType Result);
Expr infix(const Expr &Left, llvm::StringRef Operator, const Expr &Right, CType Result);
Expr chosen(const Expr &Condition, const Expr &Then, const Expr &Else, CType Result);

/// A test, and its opposite.
struct Condition {
  Expr True, False;

  Condition operator!() const { return {False, True}; }
  friend Condition operator&&(const Condition &A, const Condition &B) {
    return {infix(A.True, "&&", B.True, A.True.Type), infix(A.False, "||", B.False, A.True.Type)};
  }
  friend Condition operator||(const Condition &A, const Condition &B) { return !(!A && !B); }
};

/// \p Flag is 0 or 1.
Condition conditionOf(Expr Flag);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_EXPR_H
