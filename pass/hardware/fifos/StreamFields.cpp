//===- StreamFields.cpp - The fields of what a stream carries -------------===//

#include "hardware/fifos/StreamFields.h"

#include "hardware/widths/Wiring.h"
#include "support/AddressSpaces.h"
#include "support/Loops.h"
#include "support/Stop.h"
#include "support/Types.h"
#include "wrapper/Wrapper.h"

#include "llvm/ADT/BitVector.h"

using namespace llvm;

namespace rmstruct {
namespace {

Type *indexTypeOf(IRBuilderBase &Builder) {
  return Builder.GetInsertBlock()->getDataLayout().getIndexType(Builder.getContext(), 0);
}

/// The runs of the \p Width bits that none of \p Wires has.
SmallVector<Wire, 1> gapsBetween(ArrayRef<Wire> Wires, unsigned Width) {
  BitVector Spare(Width, true);
  for (const Wire &Own : Wires)
    Spare.reset(Own.Low, Own.Low + Own.Width);
  SmallVector<Wire, 1> Gaps;
  for (const unsigned Bit : Spare.set_bits())
    if (!Gaps.empty() && Gaps.back().Low + Gaps.back().Width == Bit)
      ++Gaps.back().Width;
    else
      Gaps.push_back(
          {Wires.back().Path + ".spare" + (Gaps.empty() ? "" : std::to_string(Bit)), Bit, 1});
  return Gaps;
}

} // namespace

uint64_t StreamField::beats() const {
  uint64_t Count = 1;
  for (const uint64_t Length : Dimensions)
    Count *= Length;
  return Count;
}

SmallVector<Value *, 2> StreamField::subscriptsOf(IRBuilderBase &Builder, Value *Beat) const {
  SmallVector<Value *, 2> Indices(Dimensions.size());
  for (size_t Level = Dimensions.size(); Level-- > 0;) {
    Value *Count = ConstantInt::get(Beat->getType(), Dimensions[Level]);
    Indices[Level] = Level == 0 ? Beat : Builder.CreateURem(Beat, Count);
    Beat = Level == 0 ? nullptr : Builder.CreateUDiv(Beat, Count);
  }
  return Indices;
}

void StreamField::forEachBeat(IRBuilderBase &Builder,
                              function_ref<void(ArrayRef<Value *>, Value *)> Body) const {
  Type *Index = indexTypeOf(Builder);
  if (!isSerialised()) {
    for (const uint64_t Number : seq(beats()))
      Body(subscriptsOf(Builder, ConstantInt::get(Index, Number)), ConstantInt::get(Index, Number));
    return;
  }
  emitLoops(Builder, Dimensions, [&](ArrayRef<Value *> Indices) {
    Value *Beat = Indices.front();
    for (auto [Next, Count] : drop_begin(zip_equal(Indices, Dimensions)))
      Beat = Builder.CreateAdd(Builder.CreateMul(Beat, ConstantInt::get(Index, Count)), Next);
    Body(Indices, Beat);
  });
}

SmallVector<std::pair<uint64_t, uint64_t>, 2> StreamField::spans(const DataLayout &DL) const {
  uint64_t First = 0;
  uint64_t End = NumWords * DL.getTypeStoreSize(Word);
  if (!Code.Wires.empty() && Code.IsBigEndian == DL.isBigEndian()) {
    const Wire &Own = Code.Wires.front();
    const uint64_t Low = DL.isBigEndian() ? 8 * End - Own.Low - Own.Width : Own.Low;
    First = Low / 8;
    End = divideCeil(Low + Own.Width, 8);
  }
  SmallVector<std::pair<uint64_t, uint64_t>, 2> Spans;
  for (uint64_t Beat : seq(beats())) {
    uint64_t At = Start;
    for (size_t Level = Dimensions.size(); Level-- > 0; Beat /= Dimensions[Level])
      At += Beat % Dimensions[Level] * Strides[Level];
    Spans.emplace_back(At + First, At + End);
  }
  return Spans;
}

Value *StreamField::addressOf(IRBuilderBase &Builder, Value *Element, ArrayRef<Value *> Indices,
                              uint64_t Number) const {
  Value *Address = Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Element,
                                              Start + Number * (Word->getScalarSizeInBits() / 8));
  for (auto [Index, Stride] : zip(Indices, Strides))
    Address = Builder.CreateGEP(ArrayType::get(Builder.getInt8Ty(), Stride), Address, Index);
  return Address;
}

uint64_t StreamField::positionOf(uint64_t Number) const {
  return (Code.IsBigEndian ? NumWords - 1 - Number : Number) * Word->getIntegerBitWidth();
}

Value *StreamField::loadWords(IRBuilderBase &Builder, Value *Element,
                              ArrayRef<Value *> Indices) const {
  Value *All = Builder.getIntN(NumWords * Word->getIntegerBitWidth(), 0);
  for (const uint64_t Number : seq(NumWords))
    All = insertBits(
        Builder, All, positionOf(Number),
        Builder.CreateAlignedLoad(Word, addressOf(Builder, Element, Indices, Number), Align(1)));
  return All;
}

Value *StreamField::load(IRBuilderBase &Builder, Value *Element, ArrayRef<Value *> Indices) const {
  if (Code.Wires.empty())
    return Builder.CreateAlignedLoad(Carried, addressOf(Builder, Element, Indices, 0), Align(1));
  return extractBits(Builder, loadWords(Builder, Element, Indices), Code.Wires.front().Low,
                     Carried);
}

void StreamField::checkWidth(IRBuilderBase &Builder, Value *Element, ArrayRef<Value *> Indices,
                             const Twine &Stream) const {
  // No operation of a known class sets such bits, so there they belong to a field that is not set.
  if (!Code.IsClass || Code.IsKnownClass || isForGPU(*Builder.GetInsertBlock()->getModule()))
    return;
  Value *Given = loadWords(Builder, Element, Indices);
  Value *Kept = Builder.CreateIntCast(Builder.CreateTrunc(Given, Carried), Given->getType(),
                                      Code.Form == Encoding::Kind::Signed);
  emitStopIf(Builder, Builder.CreateICmpNE(Given, Kept),
             Stream + " is given a value that exceeds its width", "too-wide");
}

void StreamField::store(IRBuilderBase &Builder, Value *Element, ArrayRef<Value *> Indices,
                        Value *New) const {
  if (Code.Wires.empty()) {
    Builder.CreateAlignedStore(New, addressOf(Builder, Element, Indices, 0), Align(1));
    return;
  }
  Value *All =
      Code.Form == Encoding::Kind::BitFields
          ? insertBits(Builder, loadWords(Builder, Element, Indices), Code.Wires.front().Low, New)
          : Builder.CreateIntCast(New, Builder.getIntNTy(NumWords * Word->getIntegerBitWidth()),
                                  Code.Form == Encoding::Kind::Signed);
  for (const uint64_t Number : seq(NumWords))
    Builder.CreateAlignedStore(extractBits(Builder, All, positionOf(Number), Word),
                               addressOf(Builder, Element, Indices, Number), Align(1));
}

Expected<std::vector<StreamField>> streamFieldsOf(const DIType *Element, TypeShapes &Types,
                                                  const Encodings &Codes, bool WithSpare) {
  const Shape *Whole = Types.of(Element);
  if (!Whole || Whole->NumLeaves > Shape::MaxLeaves || Whole->IsPadding)
    return createStringError("the fields of its elements are not known");
  if (Whole->HasPointers)
    return createStringError("its elements hold pointers");
  std::vector<StreamField> Fields;
  for (auto [Number, Part] : enumerate(Whole->leaves())) {
    if (Part.Node->IsPadding && !WithSpare)
      continue;
    StreamField Made;
    Made.IsSpare = Part.Node->IsPadding;
    const Encoding Code = Made.Code = Codes.of(Element, Part);
    Made.Path = Code.Path;
    Made.Carried = Made.Word = stripArrays(Part.Node->Type);
    Made.Dimensions.assign(dimensionsOf(Part.pieceType()));
    Made.Start = Part.Start;
    addStrides(Whole, Number, Types.table().dataLayout(), Made.Strides);
    Made.NumWords = 1;
    for (unsigned Left = Code.WordRank; Left > 0; --Left)
      Made.NumWords *= Made.Dimensions.pop_back_val();
    if (Code.Wires.empty())
      Fields.push_back(Made);
    auto AddWire = [&](const Wire &Own) {
      Made.Path = Code.Path + Own.Path;
      Made.Carried = IntegerType::get(Made.Word->getContext(), Own.Width);
      Made.Code.Wires = {Own};
      Fields.push_back(Made);
    };
    for_each(Code.Wires, AddWire);
    Made.IsSpare = true;
    if (WithSpare && Code.Form == Encoding::Kind::BitFields)
      for_each(gapsBetween(Code.Wires, Made.NumWords * Made.Word->getIntegerBitWidth()), AddWire);
  }
  return Fields;
}

} // namespace rmstruct
