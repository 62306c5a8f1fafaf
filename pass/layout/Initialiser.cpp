//===- Initialiser.cpp - Read a constant by offset, whatever its type -----===//

#include "layout/Initialiser.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/DerivedTypes.h"

using namespace llvm;

namespace rmstruct {
namespace {

uint64_t offsetOfElement(Type *Aggregate, uint64_t Index, const DataLayout &DL) {
  if (auto *Struct = dyn_cast<StructType>(Aggregate))
    return DL.getStructLayout(Struct)->getElementOffset(Index);
  return Index * DL.getTypeAllocSize(Aggregate->getContainedType(0));
}

bool isBlank(const Constant *C) { return C->isNullValue() || isa<UndefValue>(C); }

/// The smallest part of \p Whole that holds the range. \p At becomes the offset in that part.
Constant *innermost(Constant *Whole, uint64_t &At, uint64_t Size, const DataLayout &DL) {
  while (!isBlank(Whole) && Whole->getType()->isAggregateType() && Size > 0) {
    Type *Outer = Whole->getType();
    auto *Struct = dyn_cast<StructType>(Outer);
    const uint64_t Index = Struct ? DL.getStructLayout(Struct)->getElementContainingOffset(At)
                                  : At / offsetOfElement(Outer, 1, DL);
    Constant *Element = Whole->getAggregateElement(Index);
    const uint64_t Within = At - offsetOfElement(Outer, Index, DL);
    if (!Element || Within + Size > DL.getTypeAllocSize(Element->getType()))
      break;
    Whole = Element;
    At = Within;
  }
  return Whole;
}

void visitAddresses(Constant *Part, uint64_t At, const DataLayout &DL,
                    function_ref<void(Constant *, uint64_t)> Visit) {
  if (isa<ConstantData>(Part))
    return;
  if (!isa<ConstantStruct, ConstantArray>(Part))
    return Visit(Part, At);
  for (const Use &Element : Part->operands())
    visitAddresses(cast<Constant>(Element),
                   At + offsetOfElement(Part->getType(), Element.getOperandNo(), DL), DL, Visit);
}

/// LLVM's folder gives up on integers that do not fill their bytes, and on very wide ones.
Constant *readIntegerByte(Constant *Part, uint64_t At, const DataLayout &DL) {
  const uint64_t Size = DL.getTypeStoreSize(Part->getType());
  auto *Byte = Type::getInt8Ty(Part->getContext());
  const auto *Integer = dyn_cast<ConstantInt>(Part);
  if (At >= Size)
    return Constant::getNullValue(Byte);
  if (!Integer)
    return nullptr;
  const uint64_t Position = 8 * (DL.isBigEndian() ? Size - 1 - At : At);
  return ConstantInt::get(Byte, Integer->getValue().zext(Size * 8).extractBits(8, Position));
}

Constant *readByBytes(Constant *Whole, uint64_t At, Type *Type, const DataLayout &DL) {
  SmallVector<uint8_t, 16> Bytes;
  for (uint64_t Index = 0; Index < DL.getTypeStoreSize(Type); ++Index) {
    auto *Byte = dyn_cast_or_null<ConstantInt>(
        readConstant(Whole, At + Index, Type::getInt8Ty(Type->getContext()), DL));
    if (!Byte)
      return nullptr;
    Bytes.push_back(Byte->getZExtValue());
  }
  return ConstantFoldLoadFromConst(ConstantDataArray::get(Type->getContext(), Bytes), Type, DL);
}

} // namespace

bool isZeroRange(Constant *Whole, uint64_t At, uint64_t Size, const DataLayout &DL) {
  return isBlank(innermost(Whole, At, Size, DL));
}

Constant *readConstant(Constant *Whole, uint64_t At, Type *Type, const DataLayout &DL) {
  const uint64_t Size = DL.getTypeStoreSize(Type);
  Constant *Part = innermost(Whole, At, Size, DL);
  if (isBlank(Part) || Size == 0)
    return Constant::getNullValue(Type);
  if (Part->getType() == Type && At == 0)
    return Part;
  if (auto *Array = dyn_cast<ArrayType>(Type)) {
    SmallVector<Constant *, 16> Elements;
    for (uint64_t Index = 0; Index < Array->getNumElements(); ++Index) {
      Elements.push_back(
          readConstant(Part, At + offsetOfElement(Array, Index, DL), Array->getElementType(), DL));
      if (!Elements.back())
        return nullptr;
    }
    return ConstantArray::get(Array, Elements);
  }
  // The folder would truncate an address, which no relocation can express.
  if (!Part->getType()->isAggregateType() && !isa<ConstantData>(Part) &&
      (At != 0 || DL.getTypeStoreSize(Part->getType()) != Size))
    return nullptr;
  if (isa<ConstantData>(Part) || !Part->getType()->isAggregateType())
    if (Constant *Folded = ConstantFoldLoadFromConst(Part, Type, APInt(64, At), DL))
      return isa<UndefValue>(Folded) ? Constant::getNullValue(Type) : Folded;
  if (Size > 1)
    return readByBytes(Part, At, Type, DL);
  // A single byte that no element holds is padding.
  return Part->getType()->isAggregateType() ? Constant::getNullValue(Type)
                                            : readIntegerByte(Part, At, DL);
}

void forEachAddress(Constant *Whole, const DataLayout &DL,
                    function_ref<void(Constant *, uint64_t)> Visit) {
  visitAddresses(Whole, 0, DL, Visit);
}

} // namespace rmstruct
