//===- Intrinsics.cpp - Write intrinsics with C's operators and library ---===//

#include "emit/Intrinsics.h"

#include "kernel/LibraryCalls.h"
#include "support/Types.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Each member gives the value of one kind of intrinsic, or null if it has no form for the type.
class OperatorWriter {
public:
  explicit OperatorWriter(Instruction &I) : I(I), Builder(&I), T(I.getType()) {}

  Value *call(const Twine &Name, Type *Result, ArrayRef<Value *> Arguments) {
    return Builder.CreateCall(
        I.getModule()->getOrInsertFunction(
            Name.str(),
            FunctionType::get(Result, to_vector(map_range(Arguments, std::mem_fn(&Value::getType))),
                              false)),
        Arguments);
  }

  Value *library(StringRef Name, ArrayRef<Value *> Arguments, Type *Result) {
    const Type *Float = Arguments.front()->getType();
    if (!Float->isFloatTy() && !Float->isDoubleTy() && !Float->isX86_FP80Ty())
      return nullptr;
    auto *Made = cast<CallInst>(call(Name + (Float->isFloatTy()    ? "f"
                                             : Float->isDoubleTy() ? ""
                                                                   : "l"),
                                     Result, Arguments));
    Made->setDoesNotAccessMemory();
    Made->setDoesNotThrow();
    Made->addFnAttr(Attribute::WillReturn);
    return Made;
  }

  Value *intrinsic(IntrinsicInst &Call) {
    const Intrinsic::ID Which = Call.getIntrinsicID();
    Value *A = Call.arg_empty() ? nullptr : Call.getArgOperand(0);
    if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call))
      return choose(Extreme->getPredicate(), A, Extreme->getRHS());
    if (auto *Checked = dyn_cast<BinaryOpIntrinsic>(&Call))
      return withOverflow(*Checked);
    switch (Which) {
    case Intrinsic::abs: {
      Value *IsNegative = Builder.CreateIsNeg(A);
      return Builder.CreateSelect(IsNegative, Builder.CreateNeg(A), A);
    }
    case Intrinsic::scmp:
    case Intrinsic::ucmp: {
      const auto Less = Which == Intrinsic::scmp ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT;
      Value *Above = Builder.CreateZExt(Builder.CreateICmp(Less, I.getOperand(1), A), T);
      return Builder.CreateSub(Above,
                               Builder.CreateZExt(Builder.CreateICmp(Less, A, I.getOperand(1)), T));
    }
    case Intrinsic::fshl:
    case Intrinsic::fshr:
      return funnel(Which == Intrinsic::fshl);
    case Intrinsic::bswap:
    case Intrinsic::bitreverse:
      return reversed(A, Which == Intrinsic::bswap ? 8 : 1);
    case Intrinsic::ctpop:
    case Intrinsic::ctlz:
    case Intrinsic::cttz:
      return counted(Which, A);
    case Intrinsic::fmuladd:
      return productAndSum(A, I.getOperand(1), I.getOperand(2));
    case Intrinsic::is_fpclass:
      return classified(A, cast<ConstantInt>(I.getOperand(1))->getZExtValue());
    case Intrinsic::annotation:
    case Intrinsic::arithmetic_fence:
      return A;
    case Intrinsic::trap:
    case Intrinsic::debugtrap:
    case Intrinsic::ubsantrap:
      return call("__builtin_trap", T, {});
    default:
      break;
    }
    const StringRef Name = Which == Intrinsic::powi ? "__builtin_powi" : mathNameOf(Which);
    return isInMathHeader(Name) || Which == Intrinsic::powi
               ? library(Name, to_vector_of<Value *>(Call.args()), T)
               : nullptr;
  }

private:
  Value *number(uint64_t N) { return ConstantInt::get(T, N); }
  Value *choose(CmpInst::Predicate Better, Value *A, Value *B) {
    return Builder.CreateSelect(Builder.CreateICmp(Better, A, B), A, B);
  }

  /// Clang writes `c - a * b` as `-a * b + c`, and loses which of the two came first.
  Value *productAndSum(Value *A, Value *B, Value *C) {
    if (auto *Negated = dyn_cast<UnaryOperator>(A))
      return Builder.CreateFSub(C, Builder.CreateFMul(Negated->getOperand(0), B));
    Value *Product = Builder.CreateFMul(A, B);
    if (auto *Negated = dyn_cast<UnaryOperator>(C))
      return Builder.CreateFSub(Product, Negated->getOperand(0));
    return isa<PHINode, LoadInst>(C) ? Builder.CreateFAdd(C, Product)
                                     : Builder.CreateFAdd(Product, C);
  }

  Value *withOverflow(BinaryOpIntrinsic &Call) {
    Type *Narrow = Call.getLHS()->getType();
    const unsigned Bits = Narrow->getIntegerBitWidth();
    const bool IsSigned = Call.isSigned();
    const unsigned Needed = Call.getBinaryOp() == Instruction::Mul ? 2 * Bits : Bits + 2;
    Type *Wide = Builder.getIntNTy(workingWidthFor(Needed));
    Value *Left = Builder.CreateIntCast(Call.getLHS(), Wide, IsSigned);
    Value *Exact = Builder.CreateBinOp(Call.getBinaryOp(), Left,
                                       Builder.CreateIntCast(Call.getRHS(), Wide, IsSigned));
    if (isa<SaturatingInst>(Call)) {
      auto Bound = [&](const APSInt &Limit) {
        return Builder.getInt(Limit.extend(Wide->getIntegerBitWidth()));
      };
      Exact = choose(CmpInst::ICMP_SLT, Exact, Bound(APSInt::getMaxValue(Bits, !IsSigned)));
      return Builder.CreateTrunc(
          choose(CmpInst::ICMP_SGT, Exact, Bound(APSInt::getMinValue(Bits, !IsSigned))), Narrow);
    }
    Value *Result = Builder.CreateTrunc(Exact, Narrow);
    Value *Overflows = Builder.CreateICmpNE(Builder.CreateIntCast(Result, Wide, IsSigned), Exact);
    return Builder.CreateInsertValue(Builder.CreateInsertValue(PoisonValue::get(T), Result, 0),
                                     Overflows, 1);
  }

  /// The second shift is made in two steps, since it may be by the whole width.
  Value *funnel(bool IsLeft) {
    const unsigned Bits = T->getIntegerBitWidth();
    Value *Main = I.getOperand(!IsLeft), *Other = I.getOperand(IsLeft);
    if (Bits == 1)
      return Main;
    Value *Amount = isPowerOf2_32(Bits) ? Builder.CreateAnd(I.getOperand(2), Bits - 1)
                                        : Builder.CreateURem(I.getOperand(2), number(Bits));
    const auto Forth = IsLeft ? Instruction::Shl : Instruction::LShr;
    const auto Back = IsLeft ? Instruction::LShr : Instruction::Shl;
    const bool IsOneStep = isa<ConstantInt>(Amount) && Amount != number(0);
    Main = Builder.CreateBinOp(Forth, Main, Amount);
    Other = IsOneStep ? Other : Builder.CreateBinOp(Back, Other, number(1));
    return Builder.CreateOr(
        Main,
        Builder.CreateBinOp(Back, Other, Builder.CreateSub(number(Bits - !IsOneStep), Amount)));
  }

  Value *reversed(Value *Given, unsigned Step) {
    const unsigned Bits = T->getIntegerBitWidth();
    Value *Made = number(0);
    for (unsigned Low = 0; Low < Bits; Low += Step) {
      Value *Part = Builder.CreateAnd(Builder.CreateLShr(Given, Low), maxUIntN(Step));
      Made = Builder.CreateOr(Made, Builder.CreateShl(Part, Bits - Step - Low));
    }
    return Made;
  }

  /// The builtins are undefined for zero, so they get a bit that does not change their answer.
  Value *counted(Intrinsic::ID Which, Value *Given) {
    const unsigned Bits = T->getIntegerBitWidth();
    Value *Made = number(Which == Intrinsic::ctpop ? 0 : Bits);
    for (const unsigned Index : seq<unsigned>(divideCeil(Bits, 64))) {
      const unsigned Low = 64 * (Which == Intrinsic::cttz ? (Bits - 1) / 64 - Index : Index);
      Value *Word = Builder.CreateZExtOrTrunc(Builder.CreateLShr(Given, Low), Builder.getInt64Ty());
      auto Count = [&](StringRef Name, uint64_t Extra) {
        return Builder.CreateZExtOrTrunc(
            call("__builtin_" + Name + "ll", Builder.getInt32Ty(), Builder.CreateOr(Word, Extra)),
            T);
      };
      if (Which == Intrinsic::ctpop) {
        Made = Builder.CreateAdd(Made, Count("popcount", 0));
        continue;
      }
      const APInt Skipped(64, Which == Intrinsic::cttz ? Low : uint64_t(Bits) - Low - 64);
      Value *Own = Which == Intrinsic::cttz ? Count("ctz", 1ULL << 63) : Count("clz", 1);
      Own = Builder.CreateAdd(Own, Builder.getInt(Skipped.sextOrTrunc(Bits)));
      Made = Builder.CreateSelect(Builder.CreateIsNull(Word), Made, Own);
    }
    return Made;
  }

  /// In the order of their magnitudes' bits, the classes are ranges.
  Value *classified(Value *Given, uint64_t Classes) {
    if (Classes == fcNan)
      return Builder.CreateFCmpUNE(Given, Given);
    if (Classes == fcInf || Classes == fcFinite)
      if (Value *Magnitude = library("fabs", Given, Given->getType()))
        return Builder.CreateFCmp(Classes == fcInf ? CmpInst::FCMP_OEQ : CmpInst::FCMP_OLT,
                                  Magnitude, ConstantFP::getInfinity(Given->getType()));
    if (!Given->getType()->isIEEELikeFPTy())
      return nullptr;
    const fltSemantics &Kind = Given->getType()->getFltSemantics();
    const APInt Normal = APFloat::getSmallestNormalized(Kind).bitcastToAPInt();
    const APInt Infinite = APFloat::getInf(Kind).bitcastToAPInt();
    const unsigned Bits = Normal.getBitWidth();
    const APInt Sign = APInt::getSignMask(Bits);
    const std::pair<APInt, FPClassTest> Starts[] = {
        {APInt(Bits, 0), fcZero},
        {APInt(Bits, 1), fcSubnormal},
        {Normal, fcNormal},
        {Infinite, fcInf},
        {Infinite + 1, fcSNan},
        {APFloat::getQNaN(Kind).bitcastToAPInt(), fcQNan},
        {Sign, fcNone}};
    Value *Word = Builder.CreateBitCast(Given, Builder.getIntNTy(Bits)), *Made = Builder.getFalse();
    for (const auto &[Own, Next] : zip(Starts, drop_begin(Starts)))
      for (const FPClassTest Side : {fcPositive, fcNegative})
        if (Classes & Own.second & (Side | fcNan)) {
          Value *Offset = Builder.CreateSub(
              Word, Builder.getInt(Side == fcPositive ? Own.first : Own.first | Sign));
          Made = Builder.CreateOr(
              Made, Builder.CreateICmpULT(Offset, Builder.getInt(Next.first - Own.first)));
        }
    return Made;
  }

  Instruction &I;
  IRBuilder<> Builder;
  Type *T;
};

} // namespace

void lowerToOperators(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (Call && Call->use_empty() &&
        (Call->isAssumeLikeIntrinsic() || Call->getIntrinsicID() == Intrinsic::prefetch ||
         Call->getIntrinsicID() == Intrinsic::donothing)) {
      Call->eraseFromParent();
      continue;
    }
    if ((!Call && I.getOpcode() != Instruction::FRem) ||
        any_of(I.operands(), [](const Value *V) { return V->getType()->isVectorTy(); }))
      continue;
    OperatorWriter Writer(I);
    if (Value *Made =
            Call ? Writer.intrinsic(*Call)
                 : Writer.library("fmod", {I.getOperand(0), I.getOperand(1)}, I.getType())) {
      I.replaceAllUsesWith(Made);
      I.eraseFromParent();
    }
  }
}

} // namespace rmstruct
