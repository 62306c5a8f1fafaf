//===- Indexing.cpp - Turn an offset into a subscript for each dimension --===//

#include "hardware/memories/Indexing.h"

#include "hardware/memories/Memories.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/PatternMatch.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxIndexDepth = 12;

/// Addresses wrap around.
int64_t multiplyAdd(int64_t Left, int64_t Right, int64_t Added = 0) {
  return static_cast<int64_t>(static_cast<uint64_t>(Left) * static_cast<uint64_t>(Right) +
                              static_cast<uint64_t>(Added));
}

ConstantInt *constantOf(Type *Index, int64_t Number) {
  return ConstantInt::get(Index->getContext(),
                          APInt(64, Number, true).sextOrTrunc(Index->getIntegerBitWidth()));
}

} // namespace

void LinearSum::add(Value *Term, int64_t Factor, Type *Index, bool IsTakenApart, unsigned Depth) {
  using namespace PatternMatch;
  Value *Left = nullptr;
  Value *Right = nullptr;
  const APInt *Number = nullptr;
  auto Add = [&](Value *Part, int64_t By) {
    add(Part, multiplyAdd(Factor, By), Index, true, Depth + 1);
  };
  IsTakenApart &= Term->getType() == Index && Depth < MaxIndexDepth;
  if (match(Term, m_APInt(Number))) {
    Constant = multiplyAdd(Number->sextOrTrunc(64).getSExtValue(), Factor, Constant);
  } else if (IsTakenApart && match(Term, m_AddLike(m_Value(Left), m_Value(Right)))) {
    Add(Left, 1);
    Add(Right, 1);
  } else if (IsTakenApart && match(Term, m_Sub(m_Value(Left), m_Value(Right)))) {
    Add(Left, 1);
    Add(Right, -1);
  } else if (IsTakenApart && match(Term, m_c_Mul(m_Value(Left), m_APInt(Number)))) {
    Add(Left, Number->sextOrTrunc(64).getSExtValue());
  } else if (IsTakenApart && match(Term, m_Shl(m_Value(Left), m_APInt(Number))) &&
             Number->ult(31)) {
    Add(Left, int64_t(1) << Number->getZExtValue());
  } else if (const int64_t Sum = multiplyAdd(1, Factor, Terms.lookup(Term))) {
    Terms[Term] = Sum;
  } else {
    Terms.erase(Term);
  }
}

uint64_t LinearSum::divisor() const {
  uint64_t Common = magnitudeOf(Constant);
  for (const int64_t Factor : make_second_range(Terms))
    Common = std::gcd(Common, magnitudeOf(Factor));
  return Common;
}

Value *LinearSum::emit(IRBuilderBase &Builder, Type *Index, uint64_t Divisor) const {
  const auto By = static_cast<int64_t>(Divisor);
  Value *Sum = nullptr;
  for (auto [Term, Factor] : Terms) {
    Value *Next = Builder.CreateSExtOrTrunc(Term, Index);
    Next = Factor == By ? Next : Builder.CreateMul(Next, constantOf(Index, Factor / By));
    Sum = Sum ? Builder.CreateAdd(Sum, Next) : Next;
  }
  Value *Fixed = constantOf(Index, Constant / By);
  return !Sum ? Fixed : Constant == 0 ? Sum : Builder.CreateAdd(Sum, Fixed);
}

BytePlace bytePlaceOf(Value *Pointer, const DataLayout &DL) {
  SmallVector<GEPOperator *, 4> Steps;
  BytePlace Made = {Pointer, {}};
  for (; isa<GEPOperator>(Made.Root); Made.Root = Steps.back()->getPointerOperand()) {
    Type *Stepped = cast<GEPOperator>(Made.Root)->getSourceElementType();
    if (!Made.Root->getType()->isPointerTy() || Stepped->isScalableTy() || Stepped->isStructTy())
      break;
    Steps.push_back(cast<GEPOperator>(Made.Root));
  }
  // A step by whole rows of the memory, or the subscript of an array, is fine as it is.
  Type *Whole = memoryTypeOf(Made.Root);
  const uint64_t Row =
      Whole ? DL.getTypeAllocSize(Whole->isArrayTy() ? Whole->getArrayElementType() : Whole) : 0;
  for (GEPOperator *GEP : reverse(Steps)) {
    Type *Outer = nullptr;
    for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
      if (isa_and_nonnull<ArrayType>(Outer))
        Made.Lengths[Step.getOperand()] = Outer->getArrayNumElements();
      Outer = Step.getIndexedType();
      const uint64_t Stride = Step.getSequentialElementStride(DL);
      Made.Bytes.add(Step.getOperand(), static_cast<int64_t>(Stride),
                     DL.getIndexType(Pointer->getType()),
                     Step == gep_type_begin(GEP) && (Row == 0 || Stride % Row != 0));
    }
  }
  return Made;
}

Subscripter::Subscripter(Function &F, const SmallPtrSetImpl<Value *> &FlatIndices,
                         bool TrustsSubscripts)
    : F(F), FlatIndices(FlatIndices), TrustsSubscripts(TrustsSubscripts) {}

bool Subscripter::isBelow(const LinearSum &Sum, uint64_t Limit, Type *Index, Instruction &At) {
  if (!Facts)
    Facts.emplace(F);
  ScalarEvolution &Evolution = Facts->Evolution;
  const SCEV *Total = Evolution.getConstant(constantOf(Index, Sum.Constant));
  for (auto [Term, Factor] : Sum.Terms)
    Total = Evolution.getAddExpr(
        Total,
        Evolution.getMulExpr(Evolution.getTruncateOrSignExtend(Evolution.getSCEV(Term), Index),
                             Evolution.getConstant(constantOf(Index, Factor))));
  const SCEV *End = Evolution.getConstant(constantOf(Index, static_cast<int64_t>(Limit)));
  return Evolution.isKnownPredicateAt(CmpInst::ICMP_ULT, Total, End, &At) ||
         (Evolution.isKnownPredicateAt(CmpInst::ICMP_SGE, Total, Evolution.getZero(Index), &At) &&
          Evolution.isKnownPredicateAt(CmpInst::ICMP_SLT, Total, End, &At));
}

/// A small number is cheap to divide. One that is outside the array stays outside.
Value *Subscripter::emitBounded(IRBuilderBase &Builder, Type *Index, const LinearSum &Flat,
                                ArrayRef<uint64_t> Dimensions) {
  const uint64_t Total =
      std::reduce(Dimensions.begin(), Dimensions.end(), uint64_t(1), std::multiplies());
  Value *Number = Flat.emit(Builder, Index);
  return Total == 0
             ? Number
             : Builder.CreateBinaryIntrinsic(Intrinsic::umin, Number,
                                             constantOf(Index, static_cast<int64_t>(Total + 1)));
}

SmallVector<Value *, 4> Subscripter::split(IRBuilderBase &Builder, Type *Index, LinearSum Flat,
                                           ArrayRef<uint64_t> Dimensions, size_t NumExact,
                                           const BytePlace *Whole) {
  SmallVector<Value *, 4> Indices(Dimensions.size());
  for (size_t Level = Dimensions.size(); Level-- > 1;) {
    const auto Count = static_cast<int64_t>(Dimensions[Level]);
    LinearSum Inner = {mod(Flat.Constant, Count), {}};
    LinearSum Outer = {divideFloorSigned(Flat.Constant, Count), {}};
    for (auto [Term, Factor] : Flat.Terms) {
      Inner.add(Term, Factor % Count, Index, false);
      Outer.add(Term, Factor / Count, Index, false);
    }
    auto IsInRange = [&] { return isBelow(Inner, Count, Index, *Builder.GetInsertPoint()); };
    // One step by elements beside steps by rows is what a subscript of the source leaves. Rows
    // that are constant may have been folded, and then only the step's own type shows it.
    auto IsOfRow = [&](Value *Term) {
      return !Outer.Terms.empty() || (Whole && Whole->Lengths.lookup(Term) == Dimensions[Level]);
    };
    const bool IsSubscript = TrustsSubscripts && Level + NumExact < Dimensions.size() &&
                             Inner.Constant == 0 && Inner.Terms.size() == 1 &&
                             Inner.Terms.front().second == 1 &&
                             IsOfRow(Inner.Terms.front().first) && Outer.Constant >= 0 &&
                             !FlatIndices.contains(Inner.Terms.front().first);
    if (!Inner.Terms.empty() && !IsSubscript && !IsInRange()) {
      // The constant may as well count back from the next row.
      Inner.Constant -= Count;
      ++Outer.Constant;
      if (!IsInRange()) {
        Value *Number = emitBounded(Builder, Index, Flat, Dimensions.take_front(Level + 1));
        Inner = Outer = {};
        Inner.add(Builder.CreateURem(Number, constantOf(Index, Count)), 1, Index, false);
        Outer.add(Builder.CreateUDiv(Number, constantOf(Index, Count)), 1, Index, false);
      }
    }
    Indices[Level] = Inner.emit(Builder, Index);
    Flat = std::move(Outer);
  }
  if (!Indices.empty())
    Indices.front() = Flat.emit(Builder, Index);
  return Indices;
}

} // namespace rmstruct
