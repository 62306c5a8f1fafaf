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

bool isData(const Constant *C) {
  return isa<ConstantData>(C) ||
         (isa<ConstantVector>(C) && all_of(C->operand_values(), IsaPred<ConstantData>));
}

void visitAddresses(Constant *Part, uint64_t At, const DataLayout &DL,
                    function_ref<void(Constant *, uint64_t)> Visit) {
  if (isData(Part))
    return;
  if (!isa<ConstantStruct, ConstantArray>(Part))
    return Visit(Part, At);
  for (const Use &Element : Part->operands())
    visitAddresses(cast<Constant>(Element),
                   At + offsetOfElement(Part->getType(), Element.getOperandNo(), DL), DL, Visit);
}

/// LLVM's folder gives up on long doubles, and on scalars that do not fill their bytes.
Constant *readScalarByte(Constant *Scalar, uint64_t At, const DataLayout &DL) {
  Type *Own = Scalar->getType();
  const uint64_t Size = DL.getTypeStoreSize(Own);
  auto *Byte = Type::getInt8Ty(Own->getContext());
  if (At >= Size)
    return Constant::getNullValue(Byte);
  if (auto *Vector = dyn_cast<FixedVectorType>(Own);
      Vector && Own->getScalarSizeInBits() % 8 == 0) {
    const uint64_t Lane = Size / Vector->getNumElements();
    return readConstant(Scalar->getAggregateElement(At / Lane), At % Lane, Byte, DL);
  }
  APInt Bits(8 * Size, 0);
  if (const auto *Real = dyn_cast<ConstantFP>(Scalar))
    Bits = Real->getValue().bitcastToAPInt();
  else if (const auto *Integer = dyn_cast<ConstantInt>(Scalar); Integer && !Own->isVectorTy())
    Bits = Integer->getValue();
  else if (auto *Vector = dyn_cast<FixedVectorType>(Own))
    for (unsigned Lane = 0, Count = Vector->getNumElements(); Lane < Count; ++Lane)
      if (const auto *Part = dyn_cast<ConstantInt>(Scalar->getAggregateElement(Lane)))
        Bits.insertBits(Part->getValue(),
                        (DL.isBigEndian() ? Count - 1 - Lane : Lane) * Part->getBitWidth());
  // The two doubles of PowerPC's type are in memory in their own order.
  if (Own->isPPC_FP128Ty() && DL.isBigEndian())
    Bits = Bits.rotl(64);
  return ConstantInt::get(
      Byte, Bits.zext(8 * Size).extractBits(8, 8 * (DL.isBigEndian() ? Size - 1 - At : At)));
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
  if (Constant *Folded =
          ConstantFoldLoadFromConst(ConstantDataArray::get(Type->getContext(), Bytes), Type, DL))
    return Folded;
  APInt Bits(8 * Bytes.size(), 0);
  for (auto [Index, Byte] : enumerate(Bytes))
    Bits.insertBits(Byte, 8 * (DL.isBigEndian() ? Bytes.size() - 1 - Index : Index), 8);
  // Bytes mean nothing to a type of the target's.
  if (Type->isTargetExtTy())
    return PoisonValue::get(Type);
  Constant *Number = ConstantInt::get(Type->getContext(), Bits.trunc(DL.getTypeSizeInBits(Type)));
  if (!Type->isPtrOrPtrVectorTy())
    return ConstantExpr::getBitCast(Number, Type);
  auto *Word = IntegerType::get(Type->getContext(), DL.getPointerTypeSizeInBits(Type));
  return ConstantExpr::getIntToPtr(ConstantExpr::getBitCast(Number, Type->getWithNewType(Word)),
                                   Type);
}

} // namespace

Constant *innermost(Constant *Whole, uint64_t &At, uint64_t Size, const DataLayout &DL) {
  while (!isBlank(Whole) && Whole->getType()->isAggregateType() && Size > 0) {
    auto *Struct = dyn_cast<StructType>(Whole->getType());
    const StructLayout *Layout = Struct ? DL.getStructLayout(Struct) : nullptr;
    const uint64_t Stride = Struct ? 0 : offsetOfElement(Whole->getType(), 1, DL);
    const uint64_t Index = Struct ? Layout->getElementContainingOffset(At) : At / Stride;
    const uint64_t Within = Struct ? At - Layout->getElementOffset(Index) : At % Stride;
    Constant *Element = Whole->getAggregateElement(Index);
    if (!Element || Within + Size > (Struct ? DL.getTypeAllocSize(Element->getType()) : Stride))
      break;
    Whole = Element;
    At = Within;
  }
  return Whole;
}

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
  if (!Part->getType()->isAggregateType() && !isData(Part) &&
      (At != 0 || DL.getTypeStoreSize(Part->getType()) != Size))
    return nullptr;
  if (isData(Part) || !Part->getType()->isAggregateType())
    if (Constant *Folded = ConstantFoldLoadFromConst(Part, Type, APInt(64, At), DL))
      return isa<UndefValue>(Folded) ? Constant::getNullValue(Type) : Folded;
  if (!Part->getType()->isAggregateType() && !isData(Part))
    return nullptr;
  if (Size > 1)
    return readByBytes(Part, At, Type, DL);
  // A single byte that no element holds is padding.
  return Part->getType()->isAggregateType() ? Constant::getNullValue(Type)
                                            : readScalarByte(Part, At, DL);
}

void forEachAddress(Constant *Whole, const DataLayout &DL,
                    function_ref<void(Constant *, uint64_t)> Visit) {
  visitAddresses(Whole, 0, DL, Visit);
}

} // namespace rmstruct
