//===- ModelMemory.cpp - The values and the memory of the interpreter -----===//

#include "hardware/startup/ModelMemory.h"

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr uint64_t MaxModelBytes = 1 << 28;

/// 0 for a scalar.
uint64_t numPartsOf(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isArrayTy()    ? T->getArrayNumElements()
         : T->isStructTy() ? T->getStructNumElements()
                           : 0;
}

bool isModelled(Type *T) {
  return !T->isScalableTy() && !T->isPPC_FP128Ty() &&
         (T->isVectorTy() ? T->getScalarSizeInBits() % 8 == 0
                          : T->isAggregateType() || T->isIntOrPtrTy() || T->isFloatingPointTy());
}

} // namespace

std::optional<ModelValue> ModelMemory::allocate(uint64_t Bytes) {
  if (Bytes > MaxModelBytes)
    return std::nullopt;
  if (Released.empty())
    Released.push_back(&Objects.emplace_back());
  ModelObject *Made = Released.back();
  Released.pop_back();
  Made->Bytes.assign(Bytes, 0);
  Made->IsOpen = true;
  return ModelValue{APInt(DL.getPointerSizeInBits(), 0), Made};
}

void ModelMemory::release(ModelObject &Object) {
  if (Object.Symbol || !std::exchange(Object.IsOpen, false))
    return;
  Object.Addresses.clear();
  Released.push_back(&Object);
}

std::optional<ModelValue> ModelMemory::valueOf(Constant &C) {
  Type *T = C.getType();
  if (!T->isIntOrPtrTy() || isa<PoisonValue>(C))
    return ModelValue{APInt(), nullptr,
                      isa<UndefValue>(C) && !isa<PoisonValue>(C) ? Constant::getNullValue(T) : &C};
  if (const auto *Number = dyn_cast<ConstantInt>(&C))
    return ModelValue{Number->getValue()};
  APInt Offset(DL.getTypeSizeInBits(T), 0);
  if (isa<UndefValue, ConstantPointerNull>(C))
    return ModelValue{Offset};
  if (!T->isPointerTy() || T->getPointerAddressSpace() != 0 ||
      DL.getIndexSizeInBits(0) != Offset.getBitWidth())
    return std::nullopt;
  auto *Symbol = dyn_cast<GlobalObject>(C.stripAndAccumulateConstantOffsets(DL, Offset, true));
  if (!Symbol || Symbol->isThreadLocal() || Symbol->hasExternalWeakLinkage())
    return std::nullopt;
  ModelObject *&Object = Symbols[Symbol];
  if (!Object)
    Object = &Objects.emplace_back(ModelObject{Symbol});
  return ModelValue{Offset, Object};
}

Constant *ModelMemory::constantOf(const ModelValue &V, Type *T) const {
  if (V.Other)
    return V.Other;
  if (!V.Base)
    return T->isIntegerTy()  ? ConstantInt::get(T, V.Bits)
           : V.Bits.isZero() ? Constant::getNullValue(T)
                             : nullptr;
  if (!V.Base->Symbol || !T->isPointerTy())
    return nullptr;
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(T->getContext()), V.Base->Symbol,
                                        ConstantInt::get(T->getContext(), V.Bits));
}

uint64_t ModelMemory::offsetIn(Type *Whole, unsigned Index) const {
  if (auto *Record = dyn_cast<StructType>(Whole))
    return DL.getStructLayout(Record)->getElementOffset(Index);
  return Index * (Whole->isArrayTy() ? DL.getTypeAllocSize(Whole->getArrayElementType())
                                     : DL.getTypeStoreSize(Whole->getScalarType()));
}

auto ModelMemory::addressesIn(ModelObject &Object, uint64_t At, uint64_t Size) const {
  const uint64_t Before = std::min<uint64_t>(At, DL.getPointerSize() - 1);
  return make_range(Object.Addresses.lower_bound(At - Before),
                    Object.Addresses.lower_bound(At + Size));
}

std::optional<uint64_t> ModelMemory::open(const ModelValue &Address, uint64_t Size, bool Writes) {
  ModelObject *Object = Address.Base;
  auto *Global = Object ? dyn_cast_or_null<GlobalVariable>(Object->Symbol) : nullptr;
  if (Global && !Object->IsOpen && Global->hasDefinitiveInitializer() &&
      DL.getTypeAllocSize(Global->getValueType()) <= MaxModelBytes) {
    Object->Bytes.resize(DL.getTypeAllocSize(Global->getValueType()));
    const std::optional<ModelValue> First = valueOf(*Global->getInitializer());
    Object->IsOpen = First && write(*Object, 0, *First, Global->getValueType());
  }
  if (!Object || !Object->IsOpen || (Writes && Global && Global->isConstant()) ||
      Size > Object->Bytes.size() || Address.Bits.ugt(Object->Bytes.size() - Size))
    return std::nullopt;
  const uint64_t At = Address.Bits.getZExtValue();
  Object->IsWritten |= Writes;
  // Only whole addresses are moved or overwritten.
  const auto Met = addressesIn(*Object, At, Size);
  if (!Met.empty() &&
      (Met.begin()->first < At || std::prev(Met.end())->first + DL.getPointerSize() > At + Size))
    return std::nullopt;
  if (Writes)
    Object->Addresses.erase(Met.begin(), Met.end());
  return At;
}

std::optional<ModelValue> ModelMemory::read(ModelObject &From, uint64_t At, Type *T) {
  if (!isModelled(T))
    return std::nullopt;
  const uint64_t Size = DL.getTypeStoreSize(T);
  const auto Met = addressesIn(From, At, Size);
  const ArrayRef<uint8_t> Bytes = ArrayRef(From.Bytes).slice(At, Size);
  if (T->isAggregateType() || T->isVectorTy()) {
    if (Met.empty() && all_of(Bytes, [](uint8_t Byte) { return Byte == 0; }))
      return valueOf(*Constant::getNullValue(T));
    std::vector<Constant *> Parts;
    for (const unsigned Index : seq<unsigned>(numPartsOf(T))) {
      Type *Inner = GetElementPtrInst::getTypeAtIndex(T, Index);
      const std::optional<ModelValue> Part = read(From, At + offsetIn(T, Index), Inner);
      if (!Parts.emplace_back(Part ? constantOf(*Part, Inner) : nullptr))
        return std::nullopt;
    }
    return valueOf(*(T->isArrayTy()    ? ConstantArray::get(cast<ArrayType>(T), Parts)
                     : T->isStructTy() ? ConstantStruct::get(cast<StructType>(T), Parts)
                                       : ConstantVector::get(Parts)));
  }
  ModelValue Made = {APInt(8 * Size, 0)};
  for (const uint64_t Index : seq(Size))
    Made.Bits.insertBits(Bytes[DL.isBigEndian() ? Size - 1 - Index : Index], 8 * Index, 8);
  Made.Bits = Made.Bits.trunc(DL.getTypeSizeInBits(T));
  if (!Met.empty() && (T->isFloatingPointTy() || Met.begin()->first != At ||
                       Made.Bits.getBitWidth() != DL.getPointerSizeInBits()))
    return std::nullopt;
  Made.Base = Met.empty() ? nullptr : Met.begin()->second;
  if (T->isFloatingPointTy())
    Made.Other = ConstantFP::get(T->getContext(), APFloat(T->getFltSemantics(), Made.Bits));
  return Made;
}

/// \p To has no address in those bytes.
bool ModelMemory::write(ModelObject &To, uint64_t At, const ModelValue &V, Type *T) {
  if (!isModelled(T))
    return false;
  const uint64_t Size = DL.getTypeStoreSize(T);
  const auto *Real = dyn_cast_or_null<ConstantFP>(T->isVectorTy() ? nullptr : V.Other);
  if (V.Other && !Real) {
    if (V.Other->isNullValue())
      return std::fill_n(To.Bytes.data() + At, Size, 0), true;
    return numPartsOf(T) > 0 && all_of(seq<unsigned>(numPartsOf(T)), [&](unsigned Index) {
             Constant *Inner = V.Other->getAggregateElement(Index);
             const std::optional<ModelValue> Part = Inner ? valueOf(*Inner) : std::nullopt;
             return Part && write(To, At + offsetIn(T, Index), *Part, Inner->getType());
           });
  }
  const APInt Bits = (Real ? Real->getValueAPF().bitcastToAPInt() : V.Bits).zext(8 * Size);
  for (const uint64_t Index : seq(Size))
    To.Bytes[At + (DL.isBigEndian() ? Size - 1 - Index : Index)] =
        Bits.extractBitsAsZExtValue(8, 8 * Index);
  if (V.Base)
    To.Addresses[At] = V.Base;
  return true;
}

std::optional<ModelValue> ModelMemory::load(const ModelValue &Address, Type *T) {
  const auto At = open(Address, DL.getTypeStoreSize(T).getKnownMinValue(), false);
  return At ? read(*Address.Base, *At, T) : std::nullopt;
}

bool ModelMemory::store(const ModelValue &Address, const ModelValue &V, Type *T) {
  const auto At = open(Address, DL.getTypeStoreSize(T).getKnownMinValue(), true);
  return At && write(*Address.Base, *At, V, T);
}

bool ModelMemory::copy(const ModelValue &To, const ModelValue &From, uint64_t Size) {
  if (Size == 0)
    return true;
  const std::optional<uint64_t> Source = open(From, Size, false);
  if (!Source)
    return false;
  const auto Moved =
      to_vector_of<std::pair<uint64_t, ModelObject *>>(addressesIn(*From.Base, *Source, Size));
  const std::optional<uint64_t> Target = open(To, Size, true);
  if (!Target)
    return false;
  std::memmove(&To.Base->Bytes[*Target], &From.Base->Bytes[*Source], Size);
  for (auto [At, Object] : Moved)
    To.Base->Addresses[At - *Source + *Target] = Object;
  return true;
}

bool ModelMemory::fill(const ModelValue &To, uint8_t Byte, uint64_t Size) {
  const std::optional<uint64_t> At = Size > 0 ? open(To, Size, true) : std::nullopt;
  if (At)
    std::fill_n(&To.Base->Bytes[*At], Size, Byte);
  return At || Size == 0;
}

Constant *ModelMemory::contentsOf(ModelObject &Variable) {
  Type *T = Variable.Symbol->getValueType();
  const std::optional<ModelValue> Whole = read(Variable, 0, T);
  // Bytes between its elements would be lost.
  ModelObject Again = {nullptr, std::vector<uint8_t>(Variable.Bytes.size())};
  return Whole && write(Again, 0, *Whole, T) && Again.Bytes == Variable.Bytes
             ? constantOf(*Whole, T)
             : nullptr;
}

} // namespace rmstruct
