//===- Wiring.cpp - Take numbers apart and put them together --------------===//

#include "hardware/widths/Wiring.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/KnownBits.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxWireDepth = 512;

unsigned widthOf(const Value *V) { return V->getType()->getIntegerBitWidth(); }

bool isZero(const Value *V) { return isa<Constant>(V) && cast<Constant>(V)->isNullValue(); }

} // namespace

Value *bitsOf(IRBuilderBase &Builder, Value *Scalar) {
  return Builder.CreateBitCast(Scalar,
                               Builder.getIntNTy(Scalar->getType()->getPrimitiveSizeInBits()));
}

Value *extractBits(IRBuilderBase &Builder, Value *Whole, Value *Low, Type *Part) {
  if (!isZero(Low))
    Whole = Builder.CreateLShr(Whole, Builder.CreateZExtOrTrunc(Low, Whole->getType()));
  return Builder.CreateBitCast(
      Builder.CreateTrunc(Whole, Builder.getIntNTy(Part->getPrimitiveSizeInBits())), Part);
}

Value *extractBits(IRBuilderBase &Builder, Value *Whole, uint64_t Low, Type *Part) {
  return extractBits(Builder, Whole, Builder.getInt64(Low), Part);
}

Value *insertBits(IRBuilderBase &Builder, Value *Whole, Value *Low, Value *Part) {
  Part = bitsOf(Builder, Part);
  if (Part->getType() == Whole->getType())
    return Part;
  auto Place = [&](Value *Bits) {
    Bits = Builder.CreateZExt(Bits, Whole->getType());
    return isZero(Low) ? Bits
                       : Builder.CreateShl(Bits, Builder.CreateZExtOrTrunc(Low, Whole->getType()));
  };
  if (isZero(Whole))
    return Place(Part);
  Value *Rest = Builder.CreateAnd(
      Whole, Builder.CreateNot(Place(Constant::getAllOnesValue(Part->getType()))));
  return Builder.CreateOr(Rest, Place(Part));
}

Value *insertBits(IRBuilderBase &Builder, Value *Whole, uint64_t Low, Value *Part) {
  return insertBits(Builder, Whole, Builder.getInt64(Low), Part);
}

SmallVector<Value *, 2> copiedFrom(Value *V) {
  if (isa<PHINode, SelectInst>(V))
    return SmallVector<Value *, 2>(drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)));
  SmallVector<Value *, 2> Sources;
  if (auto *Param = dyn_cast<Argument>(V);
      Param && Param->getParent()->hasLocalLinkage() && !Param->getParent()->hasAddressTaken())
    for (User *Call : Param->getParent()->users())
      Sources.push_back(cast<CallBase>(Call)->getArgOperand(Param->getArgNo()));
  if (Function *Callee = isa<CallBase>(V) ? cast<CallBase>(V)->getCalledFunction() : nullptr;
      Callee && Callee->hasLocalLinkage())
    for (BasicBlock &Block : *Callee)
      if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        Sources.push_back(Return->getReturnValue());
  return Sources;
}

BitOrigins::Bit BitOrigins::follow(Instruction &I, unsigned Index, unsigned Depth) {
  const Bit Zero = {nullptr, 0};
  const Bit Itself = {&I, Index};
  if (!isa<TruncInst, ZExtInst, SExtInst>(I) && !I.isShift() && !I.isBitwiseLogicOp())
    return Itself;
  const std::vector<Bit> &Left = of(I.getOperand(0), Depth + 1);
  if (I.isBitwiseLogicOp()) {
    const Bit Neutral = {nullptr, I.getOpcode() == Instruction::And};
    const Bit First = Left[Index];
    const Bit Second = of(I.getOperand(1), Depth + 1)[Index];
    if (First == Neutral || Second == Neutral)
      return First == Neutral ? Second : First;
    if (I.getOpcode() == Instruction::Xor)
      return Itself;
    return !First.From || First == Second ? First : !Second.From ? Second : Itself;
  }
  const auto *Amount = I.isShift() ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
  if (I.isShift() && (!Amount || Amount->uge(Left.size())))
    return Itself;
  const size_t By = Amount ? Amount->getZExtValue() : 0;
  if (I.getOpcode() == Instruction::Shl)
    return Index < By ? Zero : Left[Index - By];
  if (Index + By < Left.size())
    return Left[Index + By];
  return isa<SExtInst>(I) || I.isArithmeticShift() ? Left.back() : Zero;
}

const std::vector<BitOrigins::Bit> &BitOrigins::of(Value *V, unsigned Depth) {
  if (const auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  std::vector<Bit> Bits;
  auto *I = Depth < MaxWireDepth ? dyn_cast<Instruction>(V) : nullptr;
  const auto *Number = dyn_cast<ConstantInt>(V);
  for (const unsigned Index : seq(widthOf(V)))
    Bits.push_back(I        ? follow(*I, Index, Depth)
                   : Number ? Bit{nullptr, Number->getValue()[Index]}
                            : Bit{V, Index});
  return Known[V] = std::move(Bits);
}

Value *BitOrigins::extract(IRBuilderBase &Builder, Value *Whole, unsigned Low, unsigned Width) {
  const ArrayRef<Bit> Bits = ArrayRef(of(Whole)).slice(Low, Width);
  const Bit First = Bits.front();
  const bool IsOneRun = First.From && all_of(seq(Width), [&](unsigned Index) {
                          return Bits[Index] == Bit{First.From, First.Index + Index};
                        });
  return extractBits(Builder, IsOneRun ? First.From : Whole, IsOneRun ? First.Index : Low,
                     Builder.getIntNTy(Width));
}

Value *BitOrigins::sourceOf(Value *Whole, const APInt &Mask) {
  const std::vector<Bit> &Bits = of(Whole);
  Value *Source = Bits[Mask.countr_zero()].From;
  for (const unsigned Index : seq(Mask.getBitWidth()))
    if (Mask[Index] && Bits[Index] != Bit{Source, Index})
      return nullptr;
  return Source;
}

void BitOrigins::shortenWires(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!I.getType()->isIntegerTy() || !(isa<TruncInst>(I) || I.isShift() || I.isBitwiseLogicOp()))
      continue;
    const ArrayRef<Bit> Bits = of(&I);
    const Bit First = Bits.front();
    if (!First.From || First.From == &I || is_contained(I.operand_values(), First.From))
      continue;
    unsigned Width = 1;
    while (Width < Bits.size() && Bits[Width] == Bit{First.From, First.Index + Width})
      ++Width;
    const ArrayRef<Bit> Rest = Bits.drop_front(Width);
    const bool IsSigned = !Rest.empty() && Rest.front() == Bits[Width - 1];
    if (!all_equal(Rest) || !(Rest.empty() || IsSigned || Rest.front() == Bit{nullptr, 0}))
      continue;
    IRBuilder<> Builder(&I);
    I.replaceAllUsesWith(Builder.CreateIntCast(
        extractBits(Builder, First.From, First.Index, Builder.getIntNTy(Width)), I.getType(),
        IsSigned));
  }
}

/// The \p Bits are all equal if \p IsSigned, or else all zero, provided that the \p Premises are.
bool BitOrigins::addPremises(Range Bits, bool IsSigned, SmallVectorImpl<Range> &Premises) {
  const auto [V, Low, End] = Bits;
  if (isa<UndefValue>(V) || End - Low <= (IsSigned ? 1 : 0) ||
      (IsSigned && ComputeNumSignBits(V, DL) >= widthOf(V) - Low) ||
      computeKnownBits(V, DL).Zero.extractBits(End - Low, Low).isAllOnes())
    return true;
  auto *I = dyn_cast<Instruction>(V);
  const ArrayRef<Bit> Origins = ArrayRef(of(V)).slice(Low, End - Low);
  if (none_of(Origins, [&](const Bit &B) { return B.From == std::get<0>(Bits); })) {
    SmallMapVector<Value *, std::pair<unsigned, unsigned>, 2> Hulls;
    for (const Bit &B : Origins) {
      auto &[From, To] = Hulls.try_emplace(B.From, B.Index, B.Index + 1).first->second;
      From = std::min(From, B.Index);
      To = std::max(To, B.Index + 1);
    }
    for (auto [Source, Hull] : Hulls)
      if (Source)
        Premises.emplace_back(Source, Hull.first, Hull.second);
      else if (IsSigned ? Hull.second - Hull.first > 1 : Hull.second > 1)
        return false;
    return !IsSigned || Hulls.size() == 1;
  }
  const SmallVector<Value *, 2> Sources =
      I && I->isBitwiseLogicOp() ? SmallVector<Value *, 2>(I->operand_values()) : copiedFrom(V);
  for (Value *Source : Sources)
    Premises.emplace_back(Source, Low, End);
  return !Sources.empty();
}

bool BitOrigins::isExtension(Value *Whole, unsigned Width, bool IsSigned) {
  // What is assumed of a phi holds by induction.
  std::set<Range> Assumed;
  SmallVector<Range, 8> Premises = {{Whole, Width - IsSigned, widthOf(Whole)}};
  while (!Premises.empty())
    if (const Range Next = Premises.pop_back_val();
        Assumed.insert(Next).second && !addPremises(Next, IsSigned, Premises))
      return false;
  return true;
}

} // namespace rmstruct
