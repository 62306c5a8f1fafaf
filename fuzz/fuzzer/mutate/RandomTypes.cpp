//===- RandomTypes.cpp - Random IR types and constants --------------------===//

#include "fuzz/fuzzer/mutate/RandomTypes.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {

static constexpr unsigned MaxDepth = 3;
/// Larger types are not built upon or spelled out, so repeated mutation cannot blow them up.
static constexpr uint64_t MaxReusedBytes = 512;
static constexpr uint64_t MaxSpelledElements = 8;

static void collectStructs(Type *Ty, SetVector<StructType *> &Found) {
  if (auto *Struct = dyn_cast<StructType>(Ty); Struct && !Found.insert(Struct))
    return;
  for (Type *Part : Ty->subtypes())
    collectStructs(Part, Found);
}

RandomTypes::RandomTypes(Module &M, Random &Choose) : M(M), Choose(Choose) {
  SetVector<StructType *> Found;
  for (const GlobalVariable &Global : M.globals())
    collectStructs(Global.getValueType(), Found);
  for (const Function &F : M) {
    for (const Instruction &I : instructions(F)) {
      if (const auto *Slot = dyn_cast<AllocaInst>(&I))
        collectStructs(Slot->getAllocatedType(), Found);
      else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
        collectStructs(Address->getSourceElementType(), Found);
      else
        collectStructs(I.getType(), Found);
    }
  }
  for (StructType *Struct : Found)
    if (Struct->isSized() && !Struct->isScalableTy() &&
        M.getDataLayout().getTypeAllocSize(Struct) <= MaxReusedBytes)
      Known.push_back(Struct);
}

Type *RandomTypes::anyScalar() {
  LLVMContext &Context = M.getContext();
  switch (Choose.below(10)) {
  case 0:
    return Type::getIntNTy(Context, Choose.pick({1, 7, 24, 33, 40, 56, 72, 128, 256}));
  case 1:
    return Choose.pick({Type::getFloatTy(Context), Type::getFloatTy(Context),
                        Type::getDoubleTy(Context), Type::getHalfTy(Context),
                        Type::getX86_FP80Ty(Context), Type::getFP128Ty(Context)});
  case 2:
  case 3:
    return PointerType::get(Context, Choose.percent(5));
  default:
    return Type::getIntNTy(Context, Choose.pick({8, 16, 32, 64}));
  }
}

StructType *RandomTypes::structOf(ArrayRef<Type *> Fields, bool Packed) {
  return Choose.percent(50) ? StructType::get(M.getContext(), Fields, Packed)
                            : StructType::create(M.getContext(), Fields, "struct.mutant", Packed);
}

StructType *RandomTypes::anyStruct(unsigned Depth) {
  if (!Known.empty() && Choose.percent(65))
    return Choose.pick(Known);
  SmallVector<Type *> Fields(Choose.pick({0, 1, 2, 2, 2, 3, 3, 4, 5}));
  for (Type *&Field : Fields)
    Field = anyType(Depth + 1);
  return structOf(Fields, Choose.percent(20));
}

Type *RandomTypes::anyType(unsigned Depth) {
  if (Depth >= MaxDepth || Choose.percent(55))
    return anyScalar();
  if (Choose.percent(50))
    return anyStruct(Depth);
  if (Choose.percent(30)) {
    Type *Element = anyScalar();
    return FixedVectorType::get(Element, Choose.pick({1, 2, 2, 3, 4, 8}));
  }
  Type *Element = anyType(Depth + 1);
  return ArrayType::get(Element, Choose.pick({0, 1, 2, 2, 3, 4, 7}));
}

Type *RandomTypes::anyVariableType() {
  Type *Ty = anyStruct();
  while (Choose.percent(30))
    Ty = ArrayType::get(Ty, Choose.pick({0, 1, 2, 2, 3, 3, 5, 5, 100}));
  return Ty;
}

Constant *RandomTypes::anyAddress() {
  std::vector<Constant *> Targets;
  for (GlobalObject &Global : M.global_objects())
    if (!Global.getName().starts_with("llvm.") && Global.getAddressSpace() == 0)
      Targets.push_back(&Global);
  if (Targets.empty())
    return ConstantPointerNull::get(PointerType::get(M.getContext(), 0));
  Constant *Target = Choose.pick(Targets);
  if (Choose.percent(50))
    return Target;
  Constant *Offset = ConstantInt::get(Type::getInt64Ty(M.getContext()), Choose.pick({1, 4, 8, 16}));
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(M.getContext()), Target, Offset);
}

Constant *RandomTypes::anyConstant(Type *Ty) {
  if (Choose.percent(4))
    return Choose.percent(50) ? UndefValue::get(Ty) : PoisonValue::get(Ty);
  if (Choose.percent(15))
    return Constant::getNullValue(Ty);

  if (Ty->isPointerTy() && Ty->getPointerAddressSpace() == 0)
    return anyAddress();
  if (Ty->isIntegerTy(64) && Choose.percent(5))
    return ConstantExpr::getPtrToInt(anyAddress(), Ty);
  if (Ty->isIntegerTy()) {
    uint64_t Bits = Choose.percent(60) ? Choose.below(9) : Choose.bits();
    return ConstantInt::get(Ty, APInt(64, Bits).zextOrTrunc(Ty->getIntegerBitWidth()));
  }
  if (Ty->isFloatingPointTy())
    return ConstantFP::get(Ty, Choose.between(-8, 8));

  SmallVector<Constant *> Parts;
  if (auto *Struct = dyn_cast<StructType>(Ty)) {
    for (Type *Field : Struct->elements())
      Parts.push_back(anyConstant(Field));
    return ConstantStruct::get(Struct, Parts);
  }
  if (auto *Array = dyn_cast<ArrayType>(Ty);
      Array && Array->getNumElements() <= MaxSpelledElements) {
    while (Parts.size() < Array->getNumElements())
      Parts.push_back(anyConstant(Array->getElementType()));
    return ConstantArray::get(Array, Parts);
  }
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty)) {
    while (Parts.size() < Vector->getNumElements())
      Parts.push_back(anyConstant(Vector->getElementType()));
    return ConstantVector::get(Parts);
  }
  return Constant::getNullValue(Ty);
}

} // namespace rmstruct
