//===- Addresses.cpp - Read pointer arithmetic as a base and a path -------===//

#include "graph/Addresses.h"

#include "graph/WaysOut.h"
#include "objects/Variables.h"
#include "support/Types.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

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

/// The largest constant that a caller can make \p Length; 0 if there is none.
uint64_t largestConstant(Value *Length) {
  constexpr unsigned MaxVisited = 256;
  uint64_t Largest = 0;
  SmallSetVector<Value *, 8> Seen;
  Seen.insert(Length);
  for (size_t Next = 0; Next < std::min<size_t>(Seen.size(), MaxVisited); ++Next) {
    Value *V = Seen[Next];
    if (auto *Fixed = dyn_cast<ConstantInt>(V); Fixed && !Fixed->isNegative())
      Largest = std::max(Largest, Fixed->getLimitedValue(Offset::Limit));
    else if (isa<ZExtInst, SExtInst>(V))
      Seen.insert(cast<User>(V)->getOperand(0));
    else if (auto *Param = dyn_cast<Argument>(V))
      for (User *U : Param->getParent()->users())
        if (auto *Call = dyn_cast<CallBase>(U);
            Call && Call->getCalledFunction() == Param->getParent())
          Seen.insert(Call->getArgOperand(Param->getArgNo()));
  }
  return Largest;
}

/// Whether \p GEP goes from a struct or an array to one fixed part of it.
bool namesPart(const GEPOperator &GEP) {
  const auto *First = GEP.getNumIndices() == 2 ? dyn_cast<ConstantInt>(GEP.getOperand(1)) : nullptr;
  return First && First->isZero() && isa<ConstantInt>(GEP.getOperand(2));
}

} // namespace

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

LazyPath Addresses::pathToBlock(LazyPath Steps, Value *Length) {
  const uint64_t Largest = isa<Constant>(Length) ? 0 : largestConstant(Length);
  if (Largest == 0)
    return Steps;
  Entry &Extended = *add({*Steps});
  Extended.Steps.emplace_back().NamedRecord = static_cast<int64_t>(Largest);
  return &Extended;
}

bool Addresses::isArithmetic(const Value *V) const {
  if (const auto *Call = dyn_cast<IntrinsicInst>(V))
    return Call->getIntrinsicID() == Intrinsic::threadlocal_address;
  if (isa<BitCastOperator>(V))
    return V->getType()->isPointerTy() && cast<User>(V)->getOperand(0)->getType()->isPointerTy();
  const auto *GEP = dyn_cast<GEPOperator>(V);
  if (!GEP || !GEP->getType()->isPointerTy() || GEP->getSourceElementType()->isScalableTy() ||
      (GEP->getPointerAddressSpace() != 0 &&
       DL.getIndexTypeSizeInBits(GEP->getType()) != DL.getIndexSizeInBits(0)))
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

void Addresses::extend(AccessPath &Steps, GEPOperator &GEP) {
  // Constants add up, but each is judged apart from the run-time moves around it.
  auto Move = [&](const Offset &By, bool BacksOut) {
    if (Steps.empty() || Steps.back().NamedArray || !Steps.back().Move.isConstant() ||
        !By.isConstant())
      Steps.emplace_back();
    Steps.back().Move += By;
    Steps.back().BacksOut |= BacksOut;
  };
  auto Name = [&](Type *Array, bool IsLastMember) {
    // The last member may be longer than it says.
    if (!Array->isArrayTy() || (IsLastMember && Array->getArrayNumElements() <= 1))
      return;
    Move(0, false);
    Steps.back().NamedArray = static_cast<int64_t>(DL.getTypeAllocSize(Array));
  };

  // Where a pass has moved constants out of the indices, those no longer stay in their arrays.
  if (const auto *Before = dyn_cast<GEPOperator>(GEP.getPointerOperand());
      Before && !Before->isInBounds() && GEP.getSourceElementType()->isIntegerTy(8))
    for (Step &Earlier : Steps)
      Earlier.NamedArray = 0;
  if (Type *Named = GEP.getSourceElementType();
      Named->isStructTy() && !cast<StructType>(Named)->isLiteral()) {
    Move(0, false);
    Steps.back().NamedRecord =
        std::max<int64_t>(Steps.back().NamedRecord, DL.getTypeAllocSize(Named));
  }
  for (auto Step = gep_type_begin(GEP); Step != gep_type_end(GEP); ++Step) {
    Value *Index = Step.getOperand();
    auto *Fixed = dyn_cast<ConstantInt>(Index);
    const bool IsFirst = Step == gep_type_begin(GEP);
    if (StructType *Struct = Step.getStructTypeOrNull()) {
      const unsigned Member = Fixed->getZExtValue();
      Move(static_cast<int64_t>(DL.getStructLayout(Struct)->getElementOffset(Member)), false);
      if (!Struct->isLiteral())
        Name(Step.getIndexedType(), isLastMember(Struct, Member));
      continue;
    }
    const auto Stride = static_cast<int64_t>(Step.getSequentialElementStride(DL));
    if (Fixed && !Fixed->isZero())
      Move(Fixed->getSExtValue() * Stride,
           Fixed->isNegative() && GEP.getSourceElementType()->isIntegerTy(8));
    else if (!Fixed && Stride > 0)
      Move(withinIndexType(Ranges.valuesOf(Index, dyn_cast<Instruction>(&GEP), IsFirst) * Stride,
                           DL),
           false);
    if (IsFirst && GEP.getNumIndices() > 1 && Fixed && Fixed->isZero())
      Name(GEP.getSourceElementType(), true);
  }
  addWaysOut(Steps, GEP);
}

LazyPath::Entry *Addresses::pathAfter(Entry *Before, GEPOperator &GEP) {
  auto *Last = dyn_cast<GetElementPtrInst>(&GEP);
  if (Last && (Before->Pending || (GEP.getNumIndices() > 0 && !isa<Constant>(GEP.getOperand(1)))))
    return postpone(Before, *Last);
  Entry *Unshared = nullptr;
  Entry *&Known =
      namesPart(GEP) ? Parts[{Before, GEP.getSourceElementType(), GEP.getOperand(2)}] : Unshared;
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

Route Addresses::routeOf(Value *Pointer) {
  SmallVector<User *, 4> Chain;
  Route Found = {Pointer, emptyPath()};
  while (isa<GEPOperator, BitCastOperator, CallInst>(Found.Base)) {
    if (auto Known = Routes.find(Found.Base); Known != Routes.end()) {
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
    Routes[Link] = Found;
  }
  return Found;
}

} // namespace rmstruct
