//===- CutterEmission.cpp - The arithmetic and control flow of a cut ------===//
//
// Everything here works without a builder too, and then yields ranges only.
//
//===----------------------------------------------------------------------===//

#include "layout/Cutter.h"

#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace rmstruct {
namespace {

Constant *constantOf(IntegerType *Type, int64_t Value) {
  return ConstantInt::get(Type, APInt(64, Value, true).sextOrTrunc(Type->getBitWidth()));
}

Value *valueOf(IRBuilderBase &Builder, IntegerType *Type, const Term &T) {
  auto Times = [&](Value *Count, int64_t Stride) {
    return Stride == 1 ? Count : Builder.CreateMul(Count, constantOf(Type, Stride));
  };
  Value *Factor = nullptr;
  if (T.Bias == 0 && T.Divisor > 1 && T.Index->getType() == Type &&
      match(T.Index, m_NSWMul(m_Value(Factor), m_SpecificInt(T.Divisor))))
    return Times(Factor, T.Stride);
  Value *Count = Builder.CreateSExtOrTrunc(T.Index, Type);
  if (T.Bias != 0)
    Count = Builder.CreateSub(Count, constantOf(Type, T.Bias));
  if (T.Stride % T.Divisor == 0)
    return Times(Count, T.Stride / T.Divisor);
  return Times(isPowerOf2_64(T.Divisor) ? Builder.CreateAShr(Count, Log2_64(T.Divisor))
                                        : Builder.CreateSDiv(Count, constantOf(Type, T.Divisor)),
               T.Stride);
}

/// Ends the block at the insertion point, and returns the block that holds the rest.
BasicBlock *splitHere(IRBuilderBase &Builder, const Twine &Name) {
  BasicBlock *Head = Builder.GetInsertBlock();
  BasicBlock *Tail = Head->splitBasicBlock(Builder.GetInsertPoint(), Name);
  Head->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Head);
  return Tail;
}

} // namespace

Value *Cutter::evaluate(const Offset &Sum) {
  if (!Builder)
    return nullptr;
  Value *Total = nullptr;
  auto Add = [&](Value *Part) { Total = Total ? Builder->CreateAdd(Total, Part) : Part; };
  for (const Term &T : Sum.terms())
    Add(valueOf(*Builder, IndexType, T));
  if (!Total || Sum.Constant != 0)
    Add(constantOf(IndexType, Sum.Constant));
  return Total;
}

std::pair<Offset, Offset> Cutter::divide(const Offset &Dividend, int64_t Divisor) {
  auto [Quotient, Rest] = Dividend.split(Divisor);
  const Interval Range = Rest.range();
  if (Interval{0, Divisor - 1}.contains(Range))
    return {Quotient, Rest};
  // What all values have in common with the divisor need not be computed.
  const int64_t Common = std::gcd(std::gcd(Rest.stride(), Rest.Constant), Divisor);
  Value *Whole = nullptr;
  Value *Left = nullptr;
  if (Builder) {
    Value *Actual = evaluate(Rest.split(Common).first);
    Constant *By = constantOf(IndexType, Divisor / Common);
    Whole = Builder->CreateSDiv(Actual, By);
    if (Range.Min < 0) {
      Value *RoundedUp = Builder->CreateIsNeg(Builder->CreateSRem(Actual, By));
      Whole = Builder->CreateAdd(Whole, Builder->CreateSExt(RoundedUp, IndexType));
    }
    Left = Builder->CreateSub(Actual, Builder->CreateMul(Whole, By));
  }
  const Offset Remainders = Offset::anyOf(
      {0, Divisor / Common - 1}, std::gcd(Rest.stride(), Divisor) / Common, Rest.Constant / Common);
  return {Quotient + Offset::anyOf(Range / Divisor).boundTo(Whole),
          Remainders.boundTo(Left) * Common};
}

Offset Cutter::clamp(const Offset &Sum, int64_t Max) {
  const Interval Clamped = Sum.range().clampedTo({0, Max});
  if (Clamped == Sum.range())
    return Sum;
  if (Clamped.isExact())
    return Clamped.Min;
  Value *Actual = evaluate(Sum);
  if (Builder) {
    Actual = Builder->CreateBinaryIntrinsic(Intrinsic::smax, Actual, constantOf(IndexType, 0));
    if (Max < Sum.range().Max)
      Actual = Builder->CreateBinaryIntrinsic(Intrinsic::smin, Actual, constantOf(IndexType, Max));
  }
  const int64_t Stride = std::gcd(std::gcd(Sum.stride(), Sum.Constant), Max);
  return Offset::anyOf(Clamped, Stride).boundTo(Actual);
}

Offset Cutter::subtract(const Offset &Left, const Offset &Right) {
  if (Right.isConstant())
    return Left + -Right.Constant;
  Value *Actual = Builder ? Builder->CreateSub(evaluate(Left), evaluate(Right)) : nullptr;
  return Offset::anyOf(Left.range() + -Right.range()).boundTo(Actual);
}

void Cutter::choose(unsigned Cases, function_ref<Value *(unsigned)> Test,
                    function_ref<void(unsigned)> Body) {
  Branched |= Cases > 1;
  Branches += Cases > 1 ? Cases : 0;
  if (!Builder || Cases < 2) {
    for (unsigned Index = 0; Index < Cases && spend(); ++Index)
      Body(Index);
    return;
  }
  const DebugLoc Location = Builder->getCurrentDebugLocation();
  BasicBlock *Tail = splitHere(*Builder, "field.done");
  auto NewBlock = [&](const Twine &Name) {
    return BasicBlock::Create(Tail->getContext(), Name, Tail->getParent(), Tail);
  };
  for (unsigned Index = 0; Index < Cases; ++Index) {
    BasicBlock *Otherwise = nullptr;
    if (Index + 1 < Cases) {
      // An address may be poison where nothing is read through it; a branch may not.
      Value *Holds = Builder->CreateFreeze(Test(Index));
      BasicBlock *Then = NewBlock("field.case");
      Otherwise = NewBlock("field.next");
      Builder->CreateCondBr(Holds, Then, Otherwise);
      Builder->SetInsertPoint(Then);
    }
    Builder->SetInsertPoint(Builder->CreateBr(Tail));
    Body(Index);
    if (Otherwise)
      Builder->SetInsertPoint(Otherwise);
  }
  Builder->SetInsertPoint(Tail, Tail->begin());
  Builder->SetCurrentDebugLocation(Location);
}

void Cutter::repeat(const Offset &Count, function_ref<void(const Offset &)> Body) {
  if (Count.isConstant() && Count.Constant == 1)
    return Body(0);
  const Offset Turns = Offset::anyOf({0, (Count.range() + Interval::exactly(-1)).Max});
  if (!Builder)
    return Body(Turns);
  const DebugLoc Location = Builder->getCurrentDebugLocation();
  Value *End = evaluate(Count);
  BasicBlock *Head = Builder->GetInsertBlock();
  BasicBlock *Tail = splitHere(*Builder, "copy.done");
  BasicBlock *Loop = BasicBlock::Create(Tail->getContext(), "copy", Tail->getParent(), Tail);
  if (Count.range().Min > 0)
    Builder->CreateBr(Loop);
  else
    Builder->CreateCondBr(Builder->CreateIsNull(End), Tail, Loop);

  Builder->SetInsertPoint(Loop);
  PHINode *Turn = Builder->CreatePHI(IndexType, 2, "element");
  auto *Next = cast<Instruction>(Builder->CreateNUWAdd(Turn, constantOf(IndexType, 1)));
  Builder->CreateCondBr(Builder->CreateICmpULT(Next, End), Loop, Tail);
  Turn->addIncoming(constantOf(IndexType, 0), Head);
  Turn->addIncoming(Next, Loop);
  Builder->SetInsertPoint(Next);
  Body(Turns.boundTo(Turn));
  Builder->SetInsertPoint(Tail, Tail->begin());
  Builder->SetCurrentDebugLocation(Location);
}

} // namespace rmstruct
