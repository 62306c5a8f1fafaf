//===- Divisions.cpp - Leave no division that the source does not have ----===//

#include "hardware/operators/Divisions.h"

#include "kernel/LibraryCalls.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral OwnDivision = "rm_struct.division";

/// For a multiple of \p By.
Value *divideExactly(IRBuilderBase &Builder, Value *Number, const APInt &By, bool IsSigned) {
  const unsigned Twos = By.countr_zero();
  if (Twos > 0)
    Number = IsSigned ? Builder.CreateAShr(Number, Twos) : Builder.CreateLShr(Number, Twos);
  return By.isPowerOf2()
             ? Number
             : Builder.CreateMul(Number, Builder.getInt(By.lshr(Twos).multiplicativeInverse()));
}

/// After Granlund and Montgomery. The magnitude of \p Number has \p Bits.
Value *divideByProduct(IRBuilderBase &Builder, Value *Number, unsigned Bits, const APInt &By,
                       bool IsSigned) {
  const unsigned Shift = Bits + By.ceilLogBase2();
  const unsigned Width = std::max(2 * Bits + 2, Shift + 1) + IsSigned;
  const APInt Reciprocal = APInt::getOneBitSet(Width, Shift).udiv(By.zextOrTrunc(Width)) + 1;
  Value *Product =
      Builder.CreateMul(Builder.CreateIntCast(Number, Builder.getIntNTy(Width), IsSigned),
                        Builder.getInt(Reciprocal));
  Value *Floor = Builder.CreateIntCast(IsSigned ? Builder.CreateAShr(Product, Shift)
                                                : Builder.CreateLShr(Product, Shift),
                                       Number->getType(), IsSigned);
  return IsSigned ? Builder.CreateAdd(
                        Floor, Builder.CreateZExt(Builder.CreateIsNeg(Number), Number->getType()))
                  : Floor;
}

Value *divideByShift(IRBuilderBase &Builder, Value *Number, const APInt &By, bool IsSigned) {
  if (IsSigned)
    Number = Builder.CreateSelect(Builder.CreateIsNeg(Number),
                                  Builder.CreateAdd(Number, Builder.getInt(By - 1)), Number);
  return divideExactly(Builder, Number, By, IsSigned);
}

} // namespace

void markOwnDivisions(Function &F) {
  // An exact one is the difference of two pointers, and a library finds the word of a bit so.
  const bool IsLibrarys = isFromLibraryHeader(F);
  for (Instruction &I : instructions(F))
    if (I.isIntDivRem() && !(isa<PossiblyExactOperator>(I) && I.isExact()) &&
        !(IsLibrarys && PatternMatch::match(I.getOperand(1), PatternMatch::m_Power2())))
      I.setMetadata(OwnDivision, MDNode::get(F.getContext(), {}));
}

void unmarkDivisions(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (I.isIntDivRem())
        I.setMetadata(OwnDivision, nullptr);
}

bool replaceAddedDivision(BinaryOperator &Division, const ConstantRange &Dividend) {
  const auto *Divisor = dyn_cast<ConstantInt>(Division.getOperand(1));
  if (!Divisor || !Divisor->getValue().isStrictlyPositive() || Division.getMetadata(OwnDivision))
    return false;
  const APInt &By = Divisor->getValue();
  const bool IsRemainder = !isa<PossiblyExactOperator>(Division);
  const bool IsSigned =
      is_contained({Instruction::SDiv, Instruction::SRem}, Division.getOpcode()) &&
      !Dividend.isAllNonNegative();
  IRBuilder<> Builder(&Division);
  Value *Number = Division.getOperand(0);
  const unsigned Bits = IsSigned ? Dividend.getMinSignedBits() - 1 : Dividend.getActiveBits();
  Value *Result = nullptr;
  if (IsRemainder && By.isPowerOf2() && !IsSigned) {
    Result = Builder.CreateAnd(Number, By - 1);
  } else {
    Result = !IsRemainder && Division.isExact() ? divideExactly(Builder, Number, By, IsSigned)
             : By.isPowerOf2() ? divideByShift(Builder, Number, By, IsSigned)
                               : divideByProduct(Builder, Number, Bits, By, IsSigned);
    if (IsRemainder)
      Result = Builder.CreateSub(Number, Builder.CreateMul(Result, Division.getOperand(1)));
  }
  Division.replaceAllUsesWith(Result);
  return true;
}

} // namespace rmstruct
