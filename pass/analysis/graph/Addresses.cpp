//===- Addresses.cpp - Read pointer arithmetic as a base and a path -------===//

#include "analysis/graph/Addresses.h"

#include "analysis/objects/Variables.h"
#include "prepare/Subscripts.h"
#include "support/AddressSpaces.h"
#include "support/Types.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Emitted code computes with the bounds of an offset, so those that only reflect the width of an
/// integer count as none.
Offset withinIndexType(Offset Bytes, const DataLayout &DL) {
  const int64_t Limit = int64_t(1) << (std::clamp(DL.getIndexSizeInBits(0), 8U, 32U) - 4);
  for (Term &T : Bytes.mutableTerms()) {
    const Interval Reach = T.Count * T.Stride;
    T.Count = {Reach.Min < -Limit ? -Interval::Infinity : T.Count.Min,
               Reach.Max > Limit ? Interval::Infinity : T.Count.Max};
  }
  return Bytes;
}

/// Going back by bytes is how `container_of` leaves a member, even one of bytes. `p[-1]` is not.
bool goesBackByBytes(Value *Index, int64_t Stride) {
  using namespace PatternMatch;
  return Stride == 1 && !match(Index, m_AllOnes()) &&
         match(Index, m_CombineOr(m_Negative(), m_SExtOrSelf(m_Sub(m_NonPositive(), m_Value()))));
}

/// Whether \p Array, which \p GEP subscripts, may be longer than its type says, in any memory.
bool isFlexible(const GEPOperator &GEP, ArrayType *Array) {
  const auto *Member = dyn_cast<GEPOperator>(GEP.getPointerOperand());
  auto *Owner = Member ? dyn_cast<StructType>(Member->getSourceElementType()) : nullptr;
  return Array->getNumElements() == 0 ||
         (Array->getNumElements() == 1 &&
          (!Owner || Member->getNumIndices() != 2 ||
           isLastMember(Owner, cast<ConstantInt>(Member->getOperand(2))->getZExtValue())));
}

bool isSmallMove(const GEPOperator &GEP, const DataLayout &DL) {
  APInt Bytes(DL.getIndexTypeSizeInBits(GEP.getType()), 0);
  return GEP.getNumIndices() == 1 && GEP.getSourceElementType()->isIntegerTy(8) &&
         GEP.accumulateConstantOffset(DL, Bytes) &&
         cast<ConstantInt>(GEP.getOperand(1))->getValue().isSignedIntN(Bytes.getBitWidth() - 2);
}

/// Whether \p GEP goes from a struct or an array to one fixed part of it.
bool namesPart(const GEPOperator &GEP) {
  const auto *First = GEP.getNumIndices() == 2 ? dyn_cast<ConstantInt>(GEP.getOperand(1)) : nullptr;
  return First && First->isZero() && isa<ConstantInt>(GEP.getOperand(2));
}

} // namespace

Addresses::Addresses(const DataLayout &DL, const Variables &Vars)
    : DL(DL), Vars(Vars), Ranges(DL, Vars) {}

void Addresses::stopAnalysing() {
  Ranges.forget();
  for (ArrayRef<Entry *> OfFunction : make_second_range(Unsettled))
    for (Entry *Unread : OfFunction)
      *Unread = *Anywhere;
  Unsettled.clear();
}

LazyPath Addresses::pathOf(Offset Move) {
  Entry *Unshared = nullptr;
  Entry *&Known = Move.isConstant() ? ConstantMoves[Move.Constant] : Unshared;
  if (!Known)
    Known = add({{{std::move(Move)}}});
  return Known;
}

LazyPath Addresses::extentOf(MemIntrinsic &Block) {
  return isa<ConstantInt>(Block.getLength()) ? pathOf(Ranges.lengthOf(Block.getLength(), Block))
                                             : postpone(nullptr, Block);
}

AccessPath Addresses::tightened(AccessPath Steps, Instruction &At) {
  for (Step &S : Steps)
    if (S.Element > 0 && S.Move.terms().size() == 1)
      S.Move = S.Move.limitedTo(Ranges.valuesOf(S.Move.terms().front().Index, &At, true).range() *
                                S.Unit);
  return Steps;
}

bool Addresses::isArithmetic(const Value *V) const {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V))
    return Call->getIntrinsicID() == Intrinsic::threadlocal_address;
  if (isa<BitCastOperator>(V))
    return V->getType()->isPointerTy() && cast<User>(V)->getOperand(0)->getType()->isPointerTy();
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V))
    return isOrdinaryPointer(Cast->getType(), DL) &&
           isOrdinaryPointer(Cast->getPointerOperand()->getType(), DL);
  const auto *GEP = dyn_cast<GEPOperator>(V);
  if (!GEP || !GEP->getType()->isPointerTy() || GEP->getSourceElementType()->isScalableTy())
    return false;
  // A narrower offset is the same number, unless it wraps.
  if (GEP->getPointerAddressSpace() != 0 &&
      DL.getIndexTypeSizeInBits(GEP->getType()) != DL.getIndexSizeInBits(0) &&
      !(isOrdinaryPointer(GEP->getType(), DL) && (GEP->isInBounds() || isSmallMove(*GEP, DL))))
    return false;
  if (GEP->getSourceElementType()->isStructTy() && namesPart(*GEP))
    return DL.getStructLayout(cast<StructType>(GEP->getSourceElementType()))->getSizeInBytes() <
           Offset::Limit;
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
    if (Step.isStruct())
      continue;
    const auto *Fixed = dyn_cast<ConstantInt>(Step.getOperand());
    const uint64_t Count = Fixed ? Fixed->getValue().abs().getLimitedValue() : 1;
    if (SaturatingMultiply<uint64_t>(Step.getSequentialElementStride(DL),
                                     std::max<uint64_t>(Count, 1)) >= Offset::Limit ||
        (Fixed && Fixed->getValue().getSignificantBits() > DL.getIndexSizeInBits(0)))
      return false;
  }
  return true;
}

/// The step by which \p Array decays; an empty one if nothing may be assumed of that.
Step Addresses::decayOf(ArrayType *Array, GEPOperator &GEP) const {
  const uint64_t Element = DL.getTypeAllocSize(Array->getElementType());
  if (!Vars.assumesSubscripts() || !isAsWritten(GEP) || Element == 0 || !isInt<32>(Element) ||
      Element * Array->getNumElements() >= Offset::Limit)
    return {};
  return {.Whole = static_cast<int64_t>(Element * std::max<uint64_t>(Array->getNumElements(), 1)),
          .Element = static_cast<int64_t>(Element),
          .IsFlexible = isFlexible(GEP, Array)};
}

void Addresses::extend(AccessPath &Steps, GEPOperator &GEP) {
  Type *Outer = nullptr;
  for (auto Level = gep_type_begin(GEP); Level != gep_type_end(GEP); ++Level) {
    Value *Index = Level.getOperand();
    auto *Fixed = dyn_cast<ConstantInt>(Index);
    Step Made;
    if (StructType *Struct = Level.getStructTypeOrNull()) {
      const StructLayout &Layout = *DL.getStructLayout(Struct);
      Made.Move = static_cast<int64_t>(Layout.getElementOffset(Fixed->getZExtValue()));
      // A literal type is the registers' or the initialiser's, and may be larger than the memory.
      Made.Whole = Struct->isLiteral() ? 0 : static_cast<int64_t>(Layout.getSizeInBytes());
    } else {
      if (auto *Array = dyn_cast_or_null<ArrayType>(Outer))
        Made = decayOf(Array, GEP);
      const auto Stride = static_cast<int64_t>(Level.getSequentialElementStride(DL));
      const bool IsBounded = Made.Element > 0 && !Made.IsFlexible;
      Made.Unit = IsBounded || !goesBackByBytes(Index, Stride) ? Stride : 0;
      if (Fixed)
        Made.Move = Fixed->getSExtValue() * Stride;
      else if (Stride > 0)
        Made.Move = withinIndexType(
            Ranges.valuesOf(Index, dyn_cast<Instruction>(&GEP), !IsBounded) * Stride, DL);
    }
    if (Made.Whole == 0 && Made.Move.isConstant() && !Steps.empty() &&
        Steps.back().Unit == Made.Unit && Steps.back().Move.isConstant())
      Steps.back().Move += Made.Move;
    else if (Made.Whole > 0 || !Made.Move.isZero())
      Steps.push_back(std::move(Made));
    Outer = Level.getIndexedType();
  }
}

LazyPath::Entry *Addresses::pathAfter(Entry *Before, GEPOperator &GEP) {
  auto *Last = dyn_cast<GetElementPtrInst>(&GEP);
  // A subscript needs no range, and so no loop analysis.
  auto IsSubscript = [&] {
    auto *Array = dyn_cast<ArrayType>(GEP.getSourceElementType());
    return Array && isa<Constant>(GEP.getOperand(1)) && !isFlexible(GEP, Array) &&
           decayOf(Array, GEP).Element > 0;
  };
  if (Last && (Before->Pending || (!GEP.hasAllConstantIndices() && !IsSubscript())))
    return postpone(Before, *Last);
  Entry *Unshared = nullptr;
  const bool IsShared = Last && GEP.getSourceElementType()->isStructTy() && namesPart(GEP);
  Entry *&Known =
      IsShared ? Parts[{Before, GEP.getSourceElementType(), GEP.getOperand(2)}] : Unshared;
  if (!Known) {
    Known = add({Before->Steps});
    extend(Known->Steps, GEP);
  }
  return Known;
}

LazyPath::Entry *Addresses::postpone(Entry *Before, Instruction &Last) {
  return Unsettled[Last.getFunction()].emplace_back(add({{}, this, Before, &Last}));
}

/// All of one function are settled together, since they share its analyses.
void Addresses::settle(Entry &Wanted) {
  for (Entry *Next : std::exchange(Unsettled[Wanted.Last->getFunction()], {})) {
    Next->Pending = nullptr;
    if (auto *Block = dyn_cast<MemIntrinsic>(Next->Last)) {
      Next->Steps = {{Ranges.lengthOf(Block->getLength(), *Block)}};
      continue;
    }
    Next->Steps = Next->Before->Steps;
    extend(Next->Steps, cast<GEPOperator>(*Next->Last));
  }
}

Address Addresses::addressOf(Value *Pointer) {
  SmallVector<User *, 4> Chain;
  Address Found = {Pointer, NoNode, emptyPath()};
  while (isa<GEPOperator, BitCastOperator, AddrSpaceCastOperator, CallInst>(Found.Base)) {
    if (auto Known = Read.find(Found.Base); Known != Read.end()) {
      Found = Known->second;
      break;
    }
    if (!isArithmetic(Found.Base))
      break;
    Chain.push_back(cast<User>(Found.Base));
    Found.Base = Chain.back()->getOperand(0);
  }
  if (!Chain.empty() && isa<AllocaInst, GlobalVariable>(Found.Base) && Found.Steps.Own == Empty &&
      !Vars.find(Found.Base))
    Found.Steps = Anywhere;
  for (User *Link : reverse(Chain)) {
    if (auto *GEP = dyn_cast<GEPOperator>(Link); GEP && Found.Steps.Own != Anywhere)
      Found.Steps = pathAfter(Found.Steps.Own, *GEP);
    Read[Link] = Found;
  }
  return Found;
}

} // namespace rmstruct
