//===- Expr.cpp - The text of an expression, and what its value means -----===//

#include "emit/Expr.h"

#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace rmstruct {

static std::string enclosedIf(bool Needed, const Expr &Inner) {
  return Needed ? "(" + Inner.Text + ")" : Inner.Text;
}

static Binding bindingOf(StringRef Operator) {
  if (is_contained({"*", "/", "%"}, Operator))
    return Binding::Product;
  if (is_contained({"&", "|", "^"}, Operator))
    return Binding::Bits;
  return StringSwitch<Binding>(Operator)
      .Case("+", Binding::Sum)
      .Case("-", Binding::Sum)
      .Case("<<", Binding::Shift)
      .Case(">>", Binding::Shift)
      .Case("&&", Binding::And)
      .Case("||", Binding::Or)
      .Default(Binding::Relation);
}

Expr &Expr::settle(unsigned Bits) {
  if (Type.Of->isIntegerTy()) {
    IsSignedValue |= CType(Type.integer(Bits, true)).holds(Type) && Bits > 1;
    IsUnsignedValue |= Type.integer(Bits, false).holds(Type);
  }
  return *this;
}

Expr prefixed(StringRef Operator, const Expr &Operand, CType Result) {
  const bool Encloses = Operand.Binds > Binding::Not || (Operator == "-" && Operand.Text[0] == '-');
  return {Operator.str() + enclosedIf(Encloses, Operand), Result,
          Operator == "!" ? Binding::Not : Binding::Unary};
}

Expr infix(const Expr &Left, StringRef Operator, const Expr &Right, CType Result) {
  const Binding Own = bindingOf(Operator);
  auto IsBare = [&](const Expr &Inner, bool IsLeft) {
    if (Own >= Binding::And)
      return Inner.Binds <= Binding::Relation || Inner.Binds == Own;
    if (Inner.Binds == Own)
      return IsLeft &&
             (Own <= Binding::Sum || (Own == Binding::Bits && Inner.Operator == Operator));
    return Inner.Binds == Binding::Unary ||
           (Inner.Binds == Binding::Product && Own == Binding::Sum) ||
           (Own == Binding::Relation &&
            is_contained({Binding::Product, Binding::Sum}, Inner.Binds));
  };
  Expr Made = {enclosedIf(!IsBare(Left, true), Left), Result, Own};
  Made.Operator = Operator;
  Made.LeftLength = Made.Text.size();
  Made.IsRightEnclosed = !IsBare(Right, false);
  Made.Text += " " + Operator.str() + " " + enclosedIf(Made.IsRightEnclosed, Right);
  return Made;
}

Expr chosen(const Expr &Condition, const Expr &Then, const Expr &Else, CType Result) {
  return {enclosedIf(Condition.Binds == Binding::Choice || Condition.Binds == Binding::Bits,
                     Condition) +
              " ? " + enclosedIf(Then.Binds == Binding::Choice, Then) + " : " + Else.Text,
          Result, Binding::Choice};
}

Condition conditionOf(Expr Flag) {
  Flag.Type = Flag.Type.integer(1, false);
  return {Flag, prefixed("!", Flag, Flag.Type)};
}

} // namespace rmstruct
