//===- Operators.cpp - Arithmetic, comparisons and conversions ------------===//

#include "emit/Expressions.h"

#include "support/Types.h"

#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {

static StringRef symbolOf(const Instruction &I) {
  constexpr std::array<StringLiteral, 18> Symbols = {
      "+", "+", "-", "-", "*", "*", "/", "/", "/", "%", "%", "%", "<<", ">>", ">>", "&", "|", "^"};
  static_assert(Symbols.size() == Instruction::BinaryOpsEnd - Instruction::BinaryOpsBegin);
  return Symbols[I.getOpcode() - Instruction::BinaryOpsBegin];
}

/// The type in which an operation on values like \p V is made.
static CType workingType(const Value &V, bool Signed) {
  const unsigned Bits = V.getType()->getIntegerBitWidth();
  return {IntegerType::get(V.getContext(), workingWidthFor(Bits)), Signed};
}

/// The same, for an operation that is right with either sign: the one that takes fewer casts.
static CType likelyType(const Value &V, const Expr &A, const Expr &B) {
  const CType Signed = workingType(V, true);
  auto Fits = [&](const Expr &Side) { return Signed.holds(Side.Type); };
  return workingType(V, Fits(A) && Fits(B));
}

static bool isInt(const Expr &Given) { return Given.Type.integer(32, true).holds(Given.Type); }

/// A result of `ap_int` is wider than its operands, and one of `_Float16` may be so.
static Expr cutToType(Expr Made, Dialect &Spelling) {
  if (!(Made.Type.isExact() && Spelling.IsVitis) && !Made.Type.Of->isHalfTy())
    return Made;
  Expr Cut = prefixed("(" + Spelling.nameOf(Made.Type) + ")", Made, Made.Type);
  Cut.IsSignedValue = Made.IsSignedValue;
  Cut.IsUnsignedValue = Made.IsUnsignedValue;
  return Cut;
}

/// Whether the sum, difference or product \p I fits its type for any operands in their ranges.
static bool staysInRange(BinaryOperator &I, bool Signed, ScalarEvolution &SE) {
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  auto RangeOf = [&](Value *V) {
    return Signed ? SE.getSignedRange(SE.getSCEV(V)).signExtend(2 * Bits + 2)
                  : SE.getUnsignedRange(SE.getSCEV(V)).zeroExtend(2 * Bits + 2);
  };
  const ConstantRange Exact =
      RangeOf(I.getOperand(0)).binaryOp(I.getOpcode(), RangeOf(I.getOperand(1)));
  return (Signed ? Exact.getMinSignedBits() : Exact.getActiveBits()) <= Bits;
}

Expr Expressions::arithmetic(BinaryOperator &I) {
  Value *Left = I.getOperand(0), *Right = I.getOperand(1);
  Expr A = of(Left), B = of(Right);
  File.Spelling.UsesFloats |= !I.getType()->isIntegerTy();
  if (!I.getType()->isIntegerTy())
    return cutToType(infix(A, symbolOf(I), B, A.Type), File.Spelling);
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  auto NeverWraps = [&](bool Signed) {
    return Bits > 1 && (A.isValue(Signed) || isa<Constant>(Left)) &&
           (B.isValue(Signed) || isa<Constant>(Right)) &&
           (staysInRange(I, Signed, SE) ||
            SE.willNotOverflow(I.getOpcode(), Signed, SE.getSCEV(Left), SE.getSCEV(Right), &I));
  };
  const bool IsSigned = I.hasNoSignedWrap() || NeverWraps(true);
  const bool IsUnsigned = !IsSigned && NeverWraps(false);
  if (IsSigned || IsUnsigned) {
    A = reading(A, *Left, IsSigned);
    B = reading(B, *Right, IsSigned);
  }
  CType Common = workingType(I, IsSigned || (IsUnsigned && Bits < 32));
  if (IsSigned && isInt(A) && isInt(B) &&
      SE.getSignedRange(SE.getSCEV(&I)).getMinSignedBits() <= 32)
    Common = Common.integer(32, true);
  // What cannot be negative cannot wrap without a sign either.
  else if (IsSigned && SE.isKnownNonNegative(SE.getSCEV(&I)) && Common.bits() == Bits)
    Common = likelyType(I, A, B);

  StringRef Symbol = symbolOf(I);
  if (B.Number && Symbol != "*" && B.Number->isNegative() && !B.Number->isMinSignedValue()) {
    B = literal(-*B.Number, Bits);
    Symbol = Symbol == "+" ? "-" : "+";
  }
  Expr Made;
  if (Symbol == "-" && A.Number && A.Number->isZero() && !Common.isExact()) {
    Made = prefixed("-", B.Type.promoted() == Common ? B : cast(B, Common, Bits), Common);
  } else {
    unify(A, B, Common, Bits);
    Made = infix(A, Symbol, B, Common);
  }
  Made.IsSignedValue = IsSigned;
  Made.IsUnsignedValue = IsUnsigned;
  return cutToType(Made, File.Spelling);
}

Expr Expressions::bitwise(BinaryOperator &I) {
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  Expr A = of(I.getOperand(0)), B = of(I.getOperand(1));
  const bool IsAnd = I.getOpcode() == Instruction::And;
  const bool IsNot = I.getOpcode() == Instruction::Xor && B.Number && *B.Number == -1;
  for (auto [Side, Operand] : {std::pair(&A, I.getOperand(0)), std::pair(&B, I.getOperand(1))})
    if (const auto *Number = dyn_cast<ConstantInt>(Operand); Number && !IsNot && Bits <= 64)
      *Side = literal(APSInt(Number->getValue()), Bits, /*IsMask=*/true);
  CType Common = likelyType(I, A, B);
  // All above the bits of a short mask is zero, whatever it was.
  const bool IsShort = IsAnd && B.Number && B.IsUnsignedValue && isInt(B) && Bits > 32;
  if (IsShort && (A.Type.isExact() || A.Type.bits() <= 32))
    Common = isInt(A) || A.Type.isExact() ? B.Type : A.Type;
  unify(A, B, Common, Bits);
  Expr Made = IsNot && !Common.isExact() && A.Type.promoted() == Common && A.Type.bits() > 1
                  ? prefixed("~", A, Common)
                  : infix(A, symbolOf(I), B, Common);
  Made.IsSignedValue = IsShort || (A.IsSignedValue && B.IsSignedValue);
  Made.IsUnsignedValue = IsShort || (IsAnd ? A.IsUnsignedValue || B.IsUnsignedValue
                                           : A.IsUnsignedValue && B.IsUnsignedValue);
  return cutToType(Made, File.Spelling);
}

Expr Expressions::shift(BinaryOperator &I) {
  Value *Left = I.getOperand(0);
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  const bool IsLeft = I.getOpcode() == Instruction::Shl;
  const bool IsArithmetic = I.getOpcode() == Instruction::AShr;
  Expr Amount = reading(I.getOperand(1), false);
  if (Amount.Type.isExact() || (Bits > 64 && !isInt(Amount)))
    Amount = cast(Amount, Amount.Type.integer(32, true), Bits);
  Expr A = IsLeft ? of(Left) : reading(Left, IsArithmetic);
  const bool Fits =
      IsLeft && A.IsUnsignedValue &&
      SE.getUnsignedRangeMax(SE.getSCEV(Left)).getActiveBits() +
              SE.getUnsignedRangeMax(SE.getSCEV(I.getOperand(1))).getLimitedValue(Bits) <
          Bits;
  CType Common = workingType(I, IsArithmetic || Fits);
  const CType Own = A.Type.promoted();
  if (Own.isExact() || Common.isExact() || Own.bits() < Common.bits() ||
      (IsLeft && Own.IsSigned && !Fits))
    A = cast(A, Common, Bits);
  else
    Common = Own;
  Expr Made = infix(A, symbolOf(I), Amount, Common);
  Made.IsSignedValue = IsArithmetic || Fits;
  Made.IsUnsignedValue = IsLeft ? Fits : !IsArithmetic;
  return cutToType(Made, File.Spelling);
}

Expr Expressions::division(BinaryOperator &I) {
  const bool IsSigned = is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode());
  Expr A = reading(I.getOperand(0), IsSigned), B = reading(I.getOperand(1), IsSigned);
  const CType Common = IsSigned ? workingType(I, true) : likelyType(I, A, B);
  unify(A, B, Common, I.getType()->getIntegerBitWidth());
  Expr Made = infix(A, symbolOf(I), B, Common);
  (IsSigned ? Made.IsSignedValue : Made.IsUnsignedValue) = true;
  return cutToType(Made, File.Spelling);
}

Expr Expressions::choice(SelectInst &I) {
  const Expr Test = condition(I.getCondition()).True;
  if (I.getType()->isIntegerTy(1))
    return chosen(Test, condition(I.getTrueValue()).True, condition(I.getFalseValue()).True,
                  Test.Type);
  Expr A = of(I.getTrueValue()), B = of(I.getFalseValue());
  if (!I.getType()->isIntegerTy())
    return chosen(Test, A, B, A.Type);
  CType Common = A.Type.promoted();
  if (Common != B.Type.promoted())
    unify(A, B, Common = likelyType(I, A, B), I.getType()->getIntegerBitWidth());
  Expr Made = chosen(Test, A, B, A.Type == B.Type ? A.Type : Common);
  Made.IsSignedValue = A.IsSignedValue && B.IsSignedValue;
  Made.IsUnsignedValue = A.IsUnsignedValue && B.IsUnsignedValue;
  return Made;
}

Expr Expressions::conversion(CastInst &I) {
  Value *Operand = I.getOperand(0);
  const unsigned From = I.getSrcTy()->getScalarSizeInBits();
  const unsigned Bits = I.getType()->getScalarSizeInBits();
  const bool IsSigned = isa<SExtInst, SIToFPInst, FPToSIInst>(I);
  const CType To = {I.getType(), IsSigned};
  if (isa<SExtInst, ZExtInst>(I)) {
    Expr Made = reading(Operand, IsSigned);
    Made.IsUnsignedValue = !IsSigned || Made.IsUnsignedValue;
    Made.IsSignedValue = true;
    return Made;
  }
  if (isa<TruncInst>(I)) {
    Expr Made = of(Operand);
    const SCEV *Whole = SE.getSCEV(Operand);
    Made.IsSignedValue &= SE.getSignedRange(Whole).getMinSignedBits() <= Bits;
    Made.IsUnsignedValue &= SE.getUnsignedRange(Whole).getActiveBits() <= Bits;
    return Made;
  }
  if (isa<BitCastInst>(I)) {
    const CType Given = {I.getSrcTy(), false};
    if (Given.isExact() || To.isExact())
      return refuse(I, "the bits of a long double");
    return {File.bitCastFunction(Given, To) + "(" + assigned(Operand, Given) + ")", To};
  }
  if (isa<FPExtInst, FPTruncInst>(I))
    return cast(of(Operand), To, Bits);
  const bool IsToFloat = isa<SIToFPInst, UIToFPInst>(I);
  // `ap_int` goes by way of `double`, and may round twice.
  if (File.Spelling.IsVitis && (IsToFloat ? From : Bits) > 64)
    return refuse(I, "a conversion between floating point and more than 64 bits");
  if (!IsToFloat) {
    const CType Whole = workingType(I, IsSigned);
    return prefixed("(" + File.Spelling.nameOf(Whole) + ")", of(Operand), Whole);
  }
  const Expr Given = reading(Operand, IsSigned);
  return cast(From > 64 ? Given : native(Given, IsSigned), To, Bits);
}

Condition Expressions::comparison(CmpInst &I) {
  const CType Bool = {I.getType(), false};
  Value *Left = I.getOperand(0), *Right = I.getOperand(1);
  Expr A = of(Left), B = of(Right);
  if (isa<FCmpInst>(I)) {
    const bool IsInverse = CmpInst::isUnordered(I.getPredicate());
    constexpr std::array<StringLiteral, 5> Symbols = {"==", ">", ">=", "<", "<="};
    const StringRef Symbol =
        Symbols[(IsInverse ? I.getInversePredicate() : I.getPredicate()) - CmpInst::FCMP_OEQ];
    Condition Ordered = conditionOf(infix(A, Symbol, B, Bool));
    if (Symbol == "==")
      Ordered.False = infix(A, "!=", B, Bool);
    return IsInverse ? !Ordered : Ordered;
  }
  const bool IsSigned = I.isSigned() || (I.isEquality() && A.IsSignedValue &&
                                         (B.IsSignedValue || (B.Number && !A.IsUnsignedValue)));
  A = reading(A, *Left, IsSigned);
  B = reading(B, *Right, IsSigned);
  // Both values survive C's conversions unless one may be negative and the other type is unsigned.
  auto Survives = [](const Expr &Own, const Expr &Other) {
    return !Own.Type.isExact() && (Own.IsUnsignedValue || Other.Type.promoted().IsSigned ||
                                   Own.Type.promoted().holds(Other.Type));
  };
  if (!Survives(A, B) || !Survives(B, A))
    unify(A, B, IsSigned ? workingType(*Left, true) : likelyType(*Left, A, B),
          Left->getType()->getIntegerBitWidth());
  auto Written = [&](CmpInst::Predicate Which) {
    constexpr std::array<StringLiteral, 10> Symbols = {"==", "!=", ">",  ">=", "<",
                                                       "<=", ">",  ">=", "<",  "<="};
    return infix(A, Symbols[Which - CmpInst::ICMP_EQ], B, Bool);
  };
  return {Written(I.getPredicate()), Written(I.getInversePredicate())};
}

std::optional<Condition> Expressions::logic(Instruction &I) {
  using namespace PatternMatch;
  Value *A = nullptr, *B = nullptr;
  if (!I.getType()->isIntegerTy(1))
    return std::nullopt;
  if (auto *Compare = dyn_cast<CmpInst>(&I))
    return comparison(*Compare);
  if (match(&I, m_Not(m_Value(A))))
    return !condition(A);
  if (match(&I, m_LogicalAnd(m_Value(A), m_Value(B))))
    return condition(A) && condition(B);
  if (match(&I, m_LogicalOr(m_Value(A), m_Value(B))))
    return condition(A) || condition(B);
  if (match(&I, m_Select(m_Value(A), m_Zero(), m_Value(B))))
    return !condition(A) && condition(B);
  if (match(&I, m_Select(m_Value(A), m_Value(B), m_One())))
    return !condition(A) || condition(B);
  return std::nullopt;
}

Condition Expressions::condition(Value *V) {
  if (Vars.isInline(V))
    if (std::optional<Condition> Test = logic(*llvm::cast<Instruction>(V)))
      return *Test;
  const Expr Flag = reading(V, false);
  if (Flag.Type.bits() == 1 || (Flag.Operator == "&" && !Flag.Type.isExact()))
    return conditionOf(Flag);
  const Expr Zero = literal(APSInt::get(0), 32), Bit = native(Flag, false);
  const CType Bool = {V->getType(), false};
  return {infix(Bit, "!=", Zero, Bool), infix(Bit, "==", Zero, Bool)};
}

} // namespace rmstruct
