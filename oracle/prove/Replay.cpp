//===- Replay.cpp - A test bench that makes the calls of a sample ---------===//

#include "oracle/prove/Replay.h"

#include "oracle/Modules.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace rmstruct::prove {
namespace {

/// Prints a name, and then the masked bytes as one number.
constexpr StringLiteral Printer = R"(
@name = private constant [8 x i8] c"%s = 0x\00"
@digits = private constant [5 x i8] c"%02x\00"
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare void @exit(i32)

define internal void @show(ptr %name, ptr %bytes, ptr %mask, i32 %count) noinline {
entry:
  call i32 (ptr, ...) @printf(ptr @name, ptr %name)
  br label %each
each:
  %left = phi i32 [%count, %entry], [%index, %each]
  %index = sub i32 %left, 1
  %byteAt = getelementptr i8, ptr %bytes, i32 %index
  %maskAt = getelementptr i8, ptr %mask, i32 %index
  %byte = load volatile i8, ptr %byteAt
  %some = freeze i8 %byte
  %kept = load i8, ptr %maskAt
  %bits = and i8 %some, %kept
  %number = zext i8 %bits to i32
  call i32 (ptr, ...) @printf(ptr @digits, i32 %number)
  %more = icmp ne i32 %index, 0
  br i1 %more, label %each, label %done
done:
  call i32 @putchar(i32 10)
  ret void
}
)";

class BenchWriter {
public:
  explicit BenchWriter(const Experiment &Made);
  void addCalls(Sample &Values);
  Replay finish();

private:
  GlobalVariable *addBytes(ArrayRef<uint8_t> Bytes, const Twine &Name, Align Alignment = Align());
  Value *variable(const Port &Own);
  Value *argument(Type *Whole, const Lanes &Given, Sample &Values);
  void show(const Port &Own, Value *Address, ArrayRef<Byte> Left, uint64_t Size, Sample &Values,
            bool IsKnown);

  const Experiment &Made;
  Function &Top;
  std::unique_ptr<Module> M;
  IRBuilder<> Builder;
  Function *Callee;
  Replay Result;
  std::string Printed;
  bool IsPredicted = true;
};

} // namespace

BenchWriter::BenchWriter(const Experiment &Made)
    : Made(Made), Top(*Made.shape().Functions[0]),
      M(cantFail(parseModule(Printer, Top.getContext()))), Builder(Top.getContext()) {
  M->setModuleIdentifier("a bench for " + Top.getName().str());
  M->setSourceFileName("bench");
  M->setDataLayout(Top.getDataLayout());
  M->setTargetTriple(Top.getParent()->getTargetTriple());
  for (GlobalValue &Own : M->global_values())
    if (Own.hasLocalLinkage())
      Own.setName("bench." + Own.getName());
  Callee = Function::Create(Top.getFunctionType(), Function::ExternalLinkage, Top.getName(), *M);
  Callee->setCallingConv(Top.getCallingConv());
  Callee->setAttributes(Top.getAttributes().removeFnAttributes(Top.getContext()));
  // Beside a program that has a `main`, the bench runs first and then ends it.
  const bool HasMain = definesMain(*Top.getParent());
  Function *Entry = Function::Create(
      FunctionType::get(HasMain ? Builder.getVoidTy() : Builder.getInt32Ty(), false),
      HasMain ? Function::InternalLinkage : Function::ExternalLinkage,
      HasMain ? "bench.main" : "main", *M);
  if (HasMain)
    appendToGlobalCtors(*M, Entry, 65535);
  Builder.SetInsertPoint(BasicBlock::Create(Top.getContext(), "", Entry));
  Result.Function = Top.getName();
}

GlobalVariable *BenchWriter::addBytes(ArrayRef<uint8_t> Bytes, const Twine &Name, Align Alignment) {
  Constant *Contents = ConstantDataArray::get(M->getContext(), Bytes);
  auto *Own = new GlobalVariable(*M, Contents->getType(), false, GlobalValue::InternalLinkage,
                                 Contents, "bench." + Name);
  Own->setAlignment(Alignment);
  return Own;
}

Value *BenchWriter::variable(const Port &Own) {
  auto *Declared = cast<GlobalVariable>(M->getOrInsertGlobal(
      Own.Symbols[0]->getName(), ArrayType::get(Builder.getInt8Ty(), Own.bytes())));
  Declared->setThreadLocalMode(Own.Symbols[0]->getThreadLocalMode());
  return Declared;
}

Value *BenchWriter::argument(Type *Whole, const Lanes &Given, Sample &Values) {
  Value *Slot = Builder.CreateAlloca(Whole);
  for (const auto [Lane, Place] : zip_equal(Given, lanesOf(Whole, M->getDataLayout())))
    Builder.CreateAlignedStore(
        Builder.getInt(Values(Lane.Bits)),
        Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Slot, Place.second / 8), Align());
  return Builder.CreateLoad(Whole, Slot);
}

/// If the original's bytes are not known, it prints those of the fields.
void BenchWriter::show(const Port &Own, Value *Address, ArrayRef<Byte> Left, uint64_t Size,
                       Sample &Values, bool IsKnown) {
  constexpr uint64_t MaxLines = 24;
  Layout Numbers = Own.Element;
  erase_if(Numbers.Fields, [](const Field &Each) { return Each.Type == Field::Pointer; });
  const std::vector<uint8_t> Spare = Numbers.padding();
  const bool ShowsPadding = IsKnown && !Own.IsReturned && !Made.shape().hasFifos();
  std::vector<uint8_t> Mask(Size);
  std::vector<uint8_t> Wanted(Size);
  for (uint64_t Offset = 0; Offset < Size; ++Offset) {
    const bool IsBeyond = Own.Is == Port::Result && Offset >= Own.bytes();
    Mask[Offset] = IsBeyond ? 0 : ShowsPadding ? 0xff : ~Spare[Offset % Spare.size()];
    if (!IsKnown)
      continue;
    const Scalar There = Left[Offset].value();
    const bool HasValue = !Values.meets(There.Poison) && Values(There.Object).isZero();
    Mask[Offset] &= HasValue ? ~Values(There.Undef).getZExtValue() : 0;
    Wanted[Offset] = Mask[Offset] & Values(There.Bits).getZExtValue();
  }
  Value *Masks = addBytes(Mask, Own.Name + ".defined");
  auto AddLine = [&](const std::string &Name, uint64_t First, uint64_t End) {
    End = std::min(End, Size);
    if (First >= End)
      return;
    auto At = [&](Value *Base) {
      return Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Base, First);
    };
    Builder.CreateCall(M->getFunction("bench.show"),
                       {Builder.CreateGlobalString(Name, "bench.name"), At(Address), At(Masks),
                        Builder.getInt32(End - First)});
    Printed += Name + " = 0x";
    for (const uint8_t Each : reverse(ArrayRef(Wanted).slice(First, End - First)))
      Printed += toHex(ArrayRef(Each), /*LowerCase=*/true);
    Printed += "\n";
  };
  const uint64_t Each = Own.Element.Bytes;
  const uint64_t Count = divideCeil(Size, Each);
  const bool IsByField = Count * Own.Element.Fields.size() <= MaxLines;
  const uint64_t Step = divideCeil(Count, MaxLines);
  for (uint64_t Index = 0; Index < Count; Index += Step) {
    const std::string Name = Own.nameOfElement(Index);
    uint64_t Done = Index * Each;
    for (const Field &Part : IsByField ? ArrayRef(Own.Element.Fields) : ArrayRef<Field>()) {
      const uint64_t First = (Index * Each) + (Part.FirstBit / 8);
      AddLine(Name + " (padding)", Done, First);
      Done = (Index * Each) + divideCeil(Part.FirstBit + Part.Bits, 8);
      AddLine(Name + Part.Path, First, Done);
    }
    AddLine(Name + (IsByField  ? " (padding)"
                    : Step > 1 ? " and on"
                               : ""),
            Done, (Index + Step) * Each);
  }
}

void BenchWriter::addCalls(Sample &Values) {
  const std::vector<Port> &Ports = Made.shape().Ports;
  const Incident *Gap = Made.firstOf(&Machine::Gaps, Values);
  if (Gap)
    Result.Unchecked = Gap->What + " at " + placeOf(Gap->At);
  IsPredicted &= !Gap && !Made.callsOut() && !Made.firstOf(&Machine::Doubts, Values);
  if (Printed.empty())
    for (const auto &[Index, Left] : Made.firstValues())
      show(Ports[Index], variable(Ports[Index]), Left[0], Left[0].size(), Values, !Gap);
  for (const Experiment::CallRun &Call : Made.calls()) {
    std::vector<Value *> Arguments(Top.arg_size());
    std::vector<Value *> Addresses;
    for (const auto [Own, Run] : zip_equal(Ports, Call.Ports)) {
      Value *&Address = Addresses.emplace_back();
      if (Own.Is == Port::Value)
        Arguments[Own.Parameter] =
            argument(Top.getArg(Own.Parameter)->getType(), Call.Arguments[Own.Parameter], Values);
      if (Own.Is == Port::Value || Own.Is == Port::Result)
        continue;
      std::vector<uint8_t> Bytes(Run.Bytes);
      for (auto [Number, Given] : zip(Bytes, Run.Given))
        Number = Values(Given.value().Bits).getZExtValue();
      // A variable of the C library, such as `stdout`, must keep its value.
      if (Own.Is == Port::Variable && Own.Symbols[0]->isDeclaration() &&
          Own.Symbols[0]->getValueType()->isPointerTy())
        continue;
      Address = addBytes(Bytes, Own.Name, std::max(Run.Alignment, Align(16)));
      if (Own.Is == Port::Variable)
        Builder.CreateMemCpy(variable(Own), Align(), std::exchange(Address, variable(Own)), Align(),
                             Run.Bytes);
      else if (Own.Is == Port::Held)
        Builder.CreateAlignedStore(
            Address,
            Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Addresses[Own.Holder], Own.Offset),
            Align());
      else
        Arguments[Own.Parameter] = Address;
    }
    CallInst *Returned = Builder.CreateCall(Callee, Arguments);
    Returned->setCallingConv(Callee->getCallingConv());
    Returned->setAttributes(Callee->getAttributes());
    const bool IsKnown = !Gap && Values.meets(Call.Returned[0]);
    for (auto [Own, Run, Address] : zip_equal(Ports, Call.Ports, Addresses)) {
      uint64_t Size = Run.Bytes;
      if (Own.Is == Port::Result) {
        Size = Own.Offset + M->getDataLayout().getTypeStoreSize(Returned->getType());
        Address = addBytes(std::vector<uint8_t>(Size), Own.Name);
        Builder.CreateAlignedStore(
            Returned, Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Address, Own.Offset),
            Align());
      }
      if (Address && Own.isOutput())
        show(Own, Address, Run.Left[0], Size, Values, IsKnown);
    }
  }
  ++Result.Samples;
}

Replay BenchWriter::finish() {
  Builder.CreateCall(M->getFunction("exit"), Builder.getInt32(0));
  Builder.CreateUnreachable();
  Result.Bench = toText(*M);
  if (IsPredicted)
    Result.Prediction = Printed;
  return Result;
}

Replay replayOf(const Experiment &Made, MutableArrayRef<Sample> Samples) {
  BenchWriter Writer(Made);
  for (Sample &Each : Samples)
    Writer.addCalls(Each);
  return Writer.finish();
}

} // namespace rmstruct::prove
