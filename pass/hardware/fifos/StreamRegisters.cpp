//===- StreamRegisters.cpp - An element of a stream that is passed by value ===//

#include "hardware/fifos/StreamRegisters.h"

#include "prepare/Aggregates.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rmstruct {

/// A number of whole bytes for an integer that has fewer bits.
static Type *inMemory(Type *T, const DataLayout &DL) {
  return T->isIntegerTy() ? IntegerType::get(T->getContext(), DL.getTypeStoreSizeInBits(T)) : T;
}

std::optional<StreamRegisters> StreamRegisters::find(const Module &M, ArrayRef<StreamField> Fields,
                                                     uint64_t Size, ArrayRef<Type *> Types) {
  const DataLayout &DL = M.getDataLayout();
  StreamRegisters Made;
  Made.Types.assign(Types.begin(), Types.end());
  if (Size > MaxBytes || any_of(Types, [](Type *T) { return !T->isSized() || T->isScalableTy(); }))
    return std::nullopt;
  if (Fields.size() == 1 && Fields.front().Dimensions.empty() &&
      Types == ArrayRef(Fields.front().Carried)) {
    Made.Only = &Fields.front();
    return Made;
  }
  SmallVector<std::pair<uint64_t, uint64_t>, 8> Spans;
  for (const StreamField &Field : Fields)
    if (!Field.IsSpare)
      append_range(Spans, Field.spans(DL));
  sort(Spans);

  // As a rule, the registers are an image of the memory.
  SmallVector<Type *, 4> Scalars;
  uint64_t End = 0;
  for (Type *Whole : Types) {
    End = alignTo(End, DL.getABITypeAlign(Whole));
    for (const Element &Part : elementsOf(Whole, DL)) {
      Scalars.push_back(Part.Type);
      Made.Offsets.push_back(End + Part.Offset);
    }
    End += DL.getTypeAllocSize(Whole);
  }
  const Triple Target = Triple(M.getTargetTriple());
  if (Target.getArch() == Triple::x86_64 && End <= 8 && !Spans.empty() &&
      Spans.front().first >= 8) {
    // A first half without data gets no register.
    for (uint64_t &Offset : Made.Offsets)
      Offset += 8;
  } else if ((Target.isRISCV() || Target.isLoongArch()) && Scalars.size() == Spans.size() &&
             any_of(Scalars, std::mem_fn(&Type::isFloatingPointTy))) {
    // Each field gets one, if any is for floating point.
    Made.Offsets.assign(to_vector(make_first_range(Spans)));
  }

  BitVector Carried(MaxBytes);
  for (auto [Scalar, Offset] : zip_equal(Scalars, Made.Offsets)) {
    const uint64_t Last = Offset + DL.getTypeStoreSize(Scalar);
    if (Offset >= Size || Last > MaxBytes || Scalar->isPointerTy())
      return std::nullopt;
    Carried.set(Offset, Last);
  }
  if (any_of(Spans,
             [&](auto Span) { return Carried.find_first_unset_in(Span.first, Span.second) >= 0; }))
    return std::nullopt;
  return Made;
}

SmallVector<Value *, 2> StreamRegisters::load(IRBuilderBase &Builder, Value *Bytes) const {
  if (Only)
    return {Only->load(Builder, Bytes, {})};
  const DataLayout &DL = Builder.GetInsertBlock()->getDataLayout();
  SmallVector<Value *, 2> Values;
  const uint64_t *Offset = Offsets.begin();
  for (Type *Whole : Types) {
    Value *&Made = Values.emplace_back(PoisonValue::get(Whole));
    for (const Element &Part : elementsOf(Whole, DL)) {
      Value *Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Bytes, *Offset++);
      Value *Read = Builder.CreateAlignedLoad(inMemory(Part.Type, DL), Address, Align(1));
      Made = Part.putInto(Builder, Made, Builder.CreateTruncOrBitCast(Read, Part.Type));
    }
  }
  return Values;
}

void StreamRegisters::store(IRBuilderBase &Builder, ArrayRef<Value *> Values, Value *Bytes) const {
  assert(equal(map_range(Values, std::mem_fn(&Value::getType)), Types) && "other registers");
  if (Only)
    return Only->store(Builder, Bytes, {}, Values.front());
  const DataLayout &DL = Builder.GetInsertBlock()->getDataLayout();
  const uint64_t *Offset = Offsets.begin();
  for (Value *Whole : Values)
    for (const Element &Part : elementsOf(Whole->getType(), DL))
      Builder.CreateAlignedStore(
          Builder.CreateZExtOrBitCast(Part.takeFrom(Builder, Whole), inMemory(Part.Type, DL)),
          Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Bytes, *Offset++), Align(1));
}

} // namespace rmstruct
