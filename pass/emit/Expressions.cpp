//===- Expressions.cpp - Values, memories, calls and assignments ----------===//

#include "emit/Expressions.h"

#include "support/SourceNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ScalarEvolution.h"

using namespace llvm;

namespace rmstruct {

Expr Expressions::refuse(Value &At, const Twine &Subject) {
  File.refuse(At, Subject);
  return {"0", {Type::getInt32Ty(At.getContext()), true}, Binding::Unary, true, true};
}

Expr Expressions::literal(const APSInt &Number, unsigned Bits, bool IsMask) {
  const CType T = Dialect::literalType(Number, File.Top.getContext());
  return {File.Spelling.literal(Number, T, IsMask),
          T,
          Binding::Unary,
          Number.isNegative() || Number.getActiveBits() < Bits,
          !Number.isNegative(),
          Number};
}

Expr Expressions::of(Value *V) {
  if (const auto *Number = dyn_cast<ConstantInt>(V)) {
    if (Number->getBitWidth() == 1)
      return {
          Number->isOne() ? "true" : "false", {V->getType(), false}, Binding::Unary, false, true};
    // A pattern of bits is better read without a sign.
    const bool IsPattern = Number->getValue().getSignificantBits() > 24;
    return literal(APSInt(Number->getValue(), IsPattern), Number->getBitWidth(),
                   IsPattern && Number->isNegative());
  }
  if (const auto *Number = dyn_cast<ConstantFP>(V))
    return {Dialect::literal(Number->getValueAPF(), *V->getType()), {V->getType(), false}};
  if (Vars.isInline(V))
    return compute(*llvm::cast<Instruction>(V));
  SourceLocal &Own = Vars.All[Vars.numberOf(V)];
  Own.IsSigned = Own.type().IsSigned;
  return finish({Locals::mention(Vars.numberOf(V)), Own.type()}, *V);
}

Expr Expressions::finish(Expr Made, Value &V) {
  if (!V.getType()->isIntegerTy())
    return Made;
  Made.settle(V.getType()->getIntegerBitWidth());
  if (Made.IsSignedValue != Made.IsUnsignedValue && SE.isKnownNonNegative(SE.getSCEV(&V)))
    Made.IsSignedValue = Made.IsUnsignedValue = true;
  return Made;
}

/// \p To has at least \p Bits, or else the value.
Expr Expressions::cast(const Expr &Given, CType To, unsigned Bits) {
  if (Given.Type == To)
    return Given;
  Expr Made = prefixed("(" + File.Spelling.nameOf(To) + ")", Given, To);
  if (!To.Of->isIntegerTy())
    return Made;
  if (Given.Number && To == To.promoted()) {
    APSInt Number = Given.Number->extOrTrunc(To.bits());
    Number.setIsSigned(To.IsSigned);
    const bool IsMask =
        StringRef(Given.Text).contains("0x") || !APSInt::isSameValue(Number, *Given.Number);
    Made.Text = File.Spelling.literal(Number, To, IsMask);
    Made.Number = Number;
  }
  const bool IsWider = To.bits() > Bits;
  if (To.holds(Given.Type) || (Given.IsSignedValue && Given.IsUnsignedValue)) {
    Made.IsSignedValue = Given.IsSignedValue;
    Made.IsUnsignedValue = Given.IsUnsignedValue;
  } else if (IsWider) {
    Made.IsSignedValue = Given.IsSignedValue && To.IsSigned;
    Made.IsUnsignedValue = Given.IsUnsignedValue;
  }
  return Made.settle(Bits);
}

/// \p Given has a value of at most 64 bits, signed or not. This has the same, in a type of C's own.
Expr Expressions::native(const Expr &Given, bool Signed) {
  if (!Given.Type.isExact())
    return Given;
  const unsigned Bits = std::min(Given.Type.bits(), 64U);
  return cast(Given, Given.Type.integer(Bits < 32 ? 32 : 64, Signed || Bits < 64), Bits);
}

Expr Expressions::reading(const Expr &Given, const Value &V, bool Signed) {
  const unsigned Bits = V.getType()->getIntegerBitWidth();
  if (Given.isValue(Signed))
    return Given;
  if (const auto *Number = dyn_cast<ConstantInt>(&V))
    return literal(APSInt(Number->getValue(), !Signed), Bits);
  const CType Own = {V.getType(), Signed}, Int = Own.integer(32, true);
  Expr Made;
  if (Bits == 1 && Signed) {
    const Expr Bit = reading(Given, V, false);
    Made =
        prefixed("-", Bit.Type.promoted() == Int && Bit.Type != Own ? Bit : cast(Bit, Int, 1), Int);
  } else if (Bits == 1 || (Own.isExact() && Bits < 64 && !Signed)) {
    Expr Whole = Given, Mask = literal(APSInt::getMaxValue(Bits, true), Bits, /*IsMask=*/true);
    const CType Common = !Whole.Type.isExact() && Whole.Type.promoted().bits() > Bits
                             ? Whole.Type.promoted()
                             : Own.integer(Bits < 32 ? 32 : 64, true);
    unify(Whole, Mask, Common, Bits);
    Made = infix(Whole, "&", Mask, Common);
  } else {
    Made = cast(Given, Own, Bits);
  }
  (Signed ? Made.IsSignedValue : Made.IsUnsignedValue) = true;
  return Made;
}

/// Casts as little as it takes for C's conversions to bring both to \p Common.
void Expressions::unify(Expr &A, Expr &B, CType Common, unsigned Bits) {
  for (Expr *Side : {&A, &B}) {
    const CType Own = Side->Type.promoted();
    if (Common.isExact() || Own.isExact() || Own.bits() > Common.bits() ||
        (Own.bits() == Common.bits() && Common.IsSigned && !Own.IsSigned))
      *Side = cast(*Side, Common, Bits);
  }
  if (A.Type.promoted() != Common && B.Type.promoted() != Common) {
    Expr &Side = !A.Number && (B.Number || A.Text == Target) ? B : A;
    Side = cast(Side, Common, Bits);
  }
  for (Expr *Side : {&A, &B}) {
    const Expr Converted = cast(*Side, Common, Bits);
    Side->IsSignedValue = Converted.IsSignedValue;
    Side->IsUnsignedValue = Converted.IsUnsignedValue;
  }
}

Expr Expressions::assignable(Expr Given, const Value &V, CType To) {
  if (!To.Of->isIntegerTy())
    return Given;
  if (To.bits() == 1 || (Given.Number && isa<Constant>(V)))
    Given = reading(Given, V, To.IsSigned);
  else if (Given.Number)
    Given = cast(Given, To, To.bits());
  // Compilers warn of a number among the choices that the assignment changes.
  if (Given.Binds == Binding::Choice && To.bits() < Given.Type.bits() &&
      !Given.isValue(To.IsSigned))
    return cast(Given, To, To.bits());
  return Given.Type.isExact() && !To.isExact() && Given.Type != To
             ? cast(Given, To.bits() == 1 ? To.promoted() : To, To.bits())
             : Given;
}

std::string Expressions::assigned(Value *V, CType To) { return assignable(of(V), *V, To).Text; }

std::string Expressions::assignment(const std::string &Into, CType To, Value &V, Expr Given) {
  Given = assignable(std::move(Given), V, To);
  const StringRef Text = Given.Text;
  if (Text == Into)
    return "";
  if (Given.Operator.empty() || Given.Binds == Binding::Relation || Given.Binds > Binding::Bits ||
      Text.take_front(Given.LeftLength) != Into || To.isExact() || To.bits() == 1)
    return Into + " = " + Given.Text;
  StringRef Right = Text.drop_front(Given.LeftLength + Given.Operator.size() + 2);
  if (Given.IsRightEnclosed)
    Right = Right.drop_front().drop_back();
  if (Given.Binds == Binding::Sum && Right == "1" && Into.front() != '*')
    return (Into + Given.Operator + Given.Operator).str();
  return (Into + " " + Given.Operator + "= " + Right).str();
}

std::string Expressions::statement(Instruction &I) {
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value &Stored = *Store->getValueOperand();
    const Expr Into = element(I);
    if (Into.Type.Of != Stored.getType())
      return "";
    // The place must be evaluated once, and a volatile one not read.
    Target = I.isVolatile() ? "" : Into.Text;
    return I.isVolatile() ? Into.Text + " = " + assigned(&Stored, Into.Type)
                          : assignment(Into.Text, Into.Type, Stored, of(&Stored));
  }
  if (I.getType()->isVoidTy() || (I.use_empty() && isa<CallInst>(I)))
    return compute(I).Text;
  Target = Locals::mention(Vars.numberOf(&I));
  const Expr Made = compute(I);
  if (I.use_empty())
    return "(void)" + prefixed("", Made, Made.Type).Text;
  SourceLocal &Own = Vars.All[Vars.numberOf(&I)];
  if (!Own.IsSigned)
    Own.IsSigned = Made.IsSignedValue == Made.IsUnsignedValue
                       ? Made.Type.promoted().IsSigned && !CType(I.getType(), false).isExact()
                       : Made.IsSignedValue;
  return assignment(Target, Own.type(), I, Made);
}

std::string Expressions::subscripted(const Place &At) {
  std::string Text = File.arrayOf(At.Root).Name;
  for (Value *Subscript : At.Subscripts) {
    const bool IsWide = Subscript->getType()->getIntegerBitWidth() >= 64;
    const Expr Given = of(Subscript);
    // No array is so long that the two readings of 64 bits could differ.
    const Expr Index = IsWide && Given.IsUnsignedValue ? Given : reading(Given, *Subscript, true);
    Text += "[" + native(Index, true).Text + "]";
  }
  return Text;
}

Expr Expressions::element(Instruction &Access) {
  const Place At = File.placeOf(getLoadStorePointerOperand(&Access), true);
  if (!At.Root || Access.isAtomic())
    return refuse(Access, Access.isAtomic() ? "an atomic access" : "an access through a pointer");
  const SourceArray &Array = File.arrayOf(At.Root);
  if (Array.IsFifo || Array.Element.Of != getLoadStoreType(&Access))
    return refuse(Access, "an access to a part of '" + Array.Name + "'");
  const bool IsPointer = At.Subscripts.empty() && isa<Argument>(At.Root);
  return {(IsPointer ? "*" : "") + subscripted(At), Array.Element};
}

Expr Expressions::fifoCall(CallInst &I) {
  const StringRef Operation = fifoOperationOf(I);
  const Place At = File.placeOf(I.getArgOperand(0), true);
  if (!At.Root || !File.arrayOf(At.Root).IsFifo)
    return refuse(I, "a choice of streams");
  const SourceArray &Fifo = File.arrayOf(At.Root);
  const CType Result = Operation == "read" ? Fifo.Element : CType(I.getType(), false);
  const std::string Name = subscripted(At);
  if (Operation == "holds" && File.Spelling.IsVitis)
    return infix({Name + ".size()", Result},
                 ">=", native(reading(I.getArgOperand(1), false), false), Result);
  const std::string Given =
      I.arg_size() == 1
          ? ""
          : assigned(I.getArgOperand(1),
                     Operation == "write" ? Fifo.Element : Fifo.Element.integer(64, false));
  if (!File.Spelling.IsVitis)
    return {File.fifoFunction(Operation, Fifo) + "(" + Name + (Given.empty() ? "" : ", ") + Given +
                ")",
            Result};
  // A stream that could not be declared where its life begins may hold what the last one left.
  if (Operation == "open" || Operation == "close")
    return {Operation == "open" && !isa<AllocaInst>(At.Root)
                ? "while (!" + Name + ".empty()) " + Name + ".read()"
                : "",
            Result};
  return {Name + "." + Operation.str() + "(" + Given + ")", Result};
}

Expr Expressions::call(CallInst &I) {
  if (!fifoOperationOf(I).empty())
    return fifoCall(I);
  Function *Callee = I.getCalledFunction();
  if (!File.Functions.contains(Callee) || I.canReturnTwice())
    return refuse(I, Callee ? "the call of '" + sourceNameOf(*Callee) + "'" : "an indirect call");
  const SourceFunction &Called = File.Functions[Callee];
  SmallVector<std::string, 8> Arguments;
  for (const auto &[Index, Argument] : enumerate(I.args())) {
    const bool IsDeclared = Index < Called.Parameters.size();
    if (!Argument->getType()->isPointerTy()) {
      const CType To = IsDeclared ? Called.Parameters[Index] : CType(Argument->getType(), true);
      const Expr Given = assignable(of(Argument), *Argument, To);
      // Overloads, and the rest of a variadic call, go by the type of the argument.
      Arguments.push_back(Callee->isDeclaration() ? cast(Given, To, To.bits()).Text : Given.Text);
      continue;
    }
    const Place At = File.placeOf(Argument, false);
    const SourceArray *Array = At.Root ? &File.arrayOf(At.Root) : nullptr;
    if (!Array || (Callee->isDeclaration() && (Array->IsFifo || Array->Element.isExact())))
      return refuse(I, "a pointer in the call of '" + sourceNameOf(*Callee) + "'");
    const bool IsPointer = Array->IsFifo || At.Subscripts.size() < Array->Dimensions.size() ||
                           (At.Subscripts.empty() && isa<llvm::Argument>(At.Root));
    Arguments.push_back((IsPointer ? "" : "&") + subscripted(At));
  }
  return {Called.Name + "(" + join(Arguments, ", ") + ")",
          Called.Result.Of ? Called.Result : CType(I.getType(), false)};
}

Expr Expressions::compute(Instruction &I) {
  if (auto *Call = dyn_cast<CallInst>(&I))
    return finish(call(*Call), I);
  if (isa<LoadInst>(I))
    return finish(element(I), I);
  if (const std::optional<Condition> Test = logic(I))
    return finish(Test->True, I);
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return finish(conversion(*Cast), I);
  if (auto *Select = dyn_cast<SelectInst>(&I))
    return finish(choice(*Select), I);
  if (I.getOpcode() == Instruction::FNeg)
    return prefixed("-", of(I.getOperand(0)), {I.getType(), false});
  auto &Binary = llvm::cast<BinaryOperator>(I);
  return finish(Binary.isShift()            ? shift(Binary)
                : Binary.isBitwiseLogicOp() ? bitwise(Binary)
                : Binary.isIntDivRem()      ? division(Binary)
                                            : arithmetic(Binary),
                I);
}

} // namespace rmstruct
