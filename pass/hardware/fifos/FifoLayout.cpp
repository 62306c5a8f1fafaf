//===- FifoLayout.cpp - Which FIFO carries which part of an element -------===//

#include "hardware/fifos/FifoLayout.h"

#include "support/Stop.h"

using namespace llvm;

namespace rmstruct {

void setFifoEffects(Function &F) {
  F.setDoesNotThrow();
  F.setMemoryEffects(MemoryEffects::inaccessibleMemOnly() |
                     MemoryEffects::argMemOnly(ModRefInfo::Ref));
}

Function *fifoFunction(Module &M, StreamOp Does, Type *Carried) {
  std::string Name = (FifoPrefix + FifoOpNames[static_cast<size_t>(Does)]).str();
  FunctionType *Signature = typeOf(Does, M.getContext());
  if (Does <= StreamOp::Put) {
    raw_string_ostream(Name) << '.' << *Carried;
    Type *Pointer = Signature->getParamType(0);
    Signature = Does == StreamOp::Get
                    ? FunctionType::get(Carried, Pointer, false)
                    : FunctionType::get(Signature->getReturnType(), {Pointer, Carried}, false);
  }
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Signature).getCallee());
  setFifoEffects(*F);
  return F;
}

Value *FifoLayout::positionOf(IRBuilderBase &Builder, unsigned Field, Value *Beat) const {
  return Builder.CreateAdd(
      Builder.CreateMul(Beat, ConstantInt::get(Beat->getType(), Aggregate.Places[Field].Step)),
      ConstantInt::get(Beat->getType(), Aggregate.Ranges[Field].Low));
}

Expected<FifoLayout> layOutFifos(Kernel &K, const SeparateStream &Stream) {
  const StreamClass &Class = Stream.Class;
  FifoLayout Made = {Class.Fields};
  const std::optional<AggregateRequest> Request = requestFor(K.Opts, Stream.Object);
  if (!Request)
    return Made;
  std::vector<AggregateField> Fields;
  for (const StreamField &Field : Class.Fields) {
    const uint64_t Low = Field.Code.Wires.empty() ? 0 : Field.Code.Wires.front().Low;
    Fields.push_back({StringRef(Field.Path).ltrim('.').str(),
                      Field.Carried->getPrimitiveSizeInBits(),
                      8 * Field.Start + Low,
                      Field.Dimensions,
                      {}});
    for (const int64_t Stride : ArrayRef(Field.Strides).take_front(Field.Dimensions.size()))
      Fields.back().Strides.push_back(8 * Stride);
  }
  Expected<AggregateLayout> Aggregate =
      Request->layOut(Fields, stripQualifiers(Class.Element)->getSizeInBits());
  if (Aggregate) {
    Made.Aggregate = std::move(*Aggregate);
    Made.Word = Type::getIntNTy(K.M.getContext(), Made.Aggregate.Width);
  } else if (Error Failure = Request->refuse(K.M, toString(Aggregate.takeError()))) {
    return Failure;
  }
  return Made;
}

} // namespace rmstruct
