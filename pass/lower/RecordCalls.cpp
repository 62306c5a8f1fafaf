//===- RecordCalls.cpp - Whole records through the C library --------------===//

#include "lower/RecordCalls.h"

#include "lower/Probe.h"
#include "lower/Routine.h"
#include "lower/Sorting.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// A buffer is on the stack.
constexpr int64_t MaxBuffer = 64 << 10;

enum class Method : uint8_t { AtOnce, Stream, Compare, Sort, Search };

/// One letter for each argument:
///   R, W   a block that is read, or read and written; without `n`, it is one struct
///   n, m   the factors of its size; with both, `n` is the size of one element
///   p, i   any other pointer, or integer
/// After "=", the result is null or the block that is written.
struct KnownFunction {
  StringRef Letters;
  Method How = Method::AtOnce;
};

KnownFunction lookUp(const CallBase &Call) {
  using enum Method;
  static const StringMap<KnownFunction> Table = {
      {"fread", {"Wnmp", Stream}},
      {"fwrite", {"Rnmp", Stream}},
      {"memcmp", {"RRn", Compare}},
      {"bcmp", {"RRn", Compare}},
      {"qsort", {"Wmnp", Sort}},
      {"bsearch", {"pRmnp", Search}},
      {"read", {"iWn"}},
      {"write", {"iRn"}},
      {"pread", {"iWni"}},
      {"pwrite", {"iRni"}},
      {"_ZNSi4readEPcl", {"pWn"}},
      {"_ZNSo5writeEPKcl", {"pRn"}},
      {"mktime", {"W"}},
      {"timegm", {"W"}},
      {"asctime", {"R"}},
      {"strftime", {"pipR"}},
      {"localtime_r", {"=pW"}},
      {"gmtime_r", {"=pW"}},
      {"timespec_get", {"Wi"}},
      {"clock_gettime", {"iW"}},
      {"gettimeofday", {"Wp"}},
      {"nanosleep", {"RW"}},
      {"getrusage", {"iW"}},
  };
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || !Callee->isDeclaration() || Callee->isVarArg() || Call.isMustTailCall() ||
      Call.getCallingConv() != CallingConv::C)
    return {};
  const KnownFunction Known = Table.lookup(Callee->getName());
  const StringRef Letters = Known.Letters.ltrim('=');
  Type *Pointer = PointerType::get(Call.getContext(), 0);
  Type *Size = Call.getDataLayout().getIndexType(Pointer);
  auto Fits = [&](const Use &Argument) {
    const char Letter = Letters[Argument.getOperandNo()];
    return Letter == 'i'
               ? Argument->getType()->isIntegerTy()
               : Argument->getType() == (StringRef("nm").contains(Letter) ? Size : Pointer);
  };
  Type *Result = Call.getType();
  const bool ResultFits = Known.How == Stream    ? Result == Size
                          : Known.How == Compare ? Result->isIntegerTy()
                          : Known.How == Sort    ? Result->isVoidTy()
                          : Known.How == Search || Letters != Known.Letters
                              ? Result == Pointer
                              : Result->isIntOrPtrTy();
  return Letters.size() == Call.arg_size() && all_of(Call.args(), Fits) && ResultFits
             ? Known
             : KnownFunction();
}

/// The outermost record that begins at \p Where, and whose size divides \p Granule.
const Shape *recordAt(const Location &Where, int64_t Granule) {
  for (const Level &Above : Where.Trail)
    if (Above.Node->isRecord() && Above.Start == Where.start() && Granule % Above.Node->Size == 0)
      return Above.Node;
  return nullptr;
}

/// Whether \p Address comes from globals and locals by no other way than direct calls. Its targets
/// are then complete, though the library calls are suspended, and have their declared types.
bool isTraceable(const Value *Address, unsigned Depth = 4) {
  const Value *Base = getUnderlyingObject(Address);
  const auto *Param = dyn_cast<Argument>(Base);
  if (!Param)
    return isa<AllocaInst, GlobalVariable, ConstantPointerNull>(Base);
  const Function &F = *Param->getParent();
  return Depth > 0 && !F.hasAddressTaken() && all_of(F.users(), [&](const User *Call) {
           return isa<CallBase>(Call) &&
                  isTraceable(Call->getOperand(Param->getArgNo()), Depth - 1);
         });
}

/// An IR type must not be read before the variables have paired it with its debug info.
const Shape *shapeAtAGlance(AllocaInst &Slot, TypeShapes &Types) {
  Type *Declared = Slot.getAllocatedType();
  if (!holdsStruct(Declared) || Slot.isArrayAllocation() || !Declared->isSized() ||
      Declared->isScalableTy())
    return nullptr;
  const DIVariable *Source = sourceVariableOf(Slot);
  const Shape *Whole = Source ? Types.of(Source->getType())
                       : Slot.getModule()->debug_compile_units().empty() ? Types.of(Declared)
                                                                         : nullptr;
  return Whole && Whole->NumLeaves <= Shape::MaxLeaves &&
                 static_cast<uint64_t>(Whole->Size) ==
                     Slot.getDataLayout().getTypeAllocSize(Declared)
             ? Whole
             : nullptr;
}

/// A block argument that can reach several fields.
struct Block {
  unsigned Index;
  bool IsWritten;
  /// Null if the block is not a number of records.
  const Shape *Record;
};

/// Decides on one call from where its arguments point, and writes its substitute. The shapes only
/// choose the size of a step. The substitute is right for any step that divides the length.
class RecordCall {
public:
  RecordCall(CallBase &Call, KnownFunction Known)
      : Call(Call), Callee(*Call.getCalledFunction()), How(Known.How),
        Letters(Known.Letters.ltrim('=')), ReturnsBlock(Letters != Known.Letters) {}

  /// Until it is undone, the call does nothing with its arguments, which \p Probe then shows.
  void suspend(Substitution &Trial) {
    Routine R(Call.getFunctionType(), "", *Call.getFunction());
    Type *Result = Call.getType();
    R.CreateRet(Result->isVoidTy()      ? nullptr
                : How == Method::Search ? R.argument(1, "")
                                        : Constant::getNullValue(Result));
    Idle = &Trial.own(R.finish());
    Trial.redirect(Call, *Idle);
  }

  void examine(Probe &Known) {
    measure([&](Value *Factor) { return Known.Routes.lengthOf(Factor, Call); });
    examineBlocks([&](unsigned Index) { examineBlock(Index, Known.baseOf(Idle->getArg(Index))); });
  }

  /// Does without the analysis, so it sees only constant lengths, and locals that the call names.
  void glance(TypeShapes &Types) {
    auto IsFixed = [](Value *Factor) {
      return !Factor ||
             (isa<ConstantInt>(Factor) && cast<ConstantInt>(Factor)->getValue().isIntN(31));
    };
    if (!IsFixed(factor('n')) || !IsFixed(factor('m')) || How == Method::Sort ||
        How == Method::Search)
      return;
    measure([](Value *Factor) { return Offset(cast<ConstantInt>(Factor)->getSExtValue()); });
    examineBlocks([&](unsigned Index) {
      auto *Slot = dyn_cast<AllocaInst>(Call.getArgOperand(Index));
      const Shape *Whole = Slot ? shapeAtAGlance(*Slot, Types) : nullptr;
      if (!Whole)
        return;
      Variable Local;
      Local.Storage = Slot;
      Object Own = {&Local, NoNode, Types.table().open(Whole), nullptr};
      Pointer Given;
      Given.Targets.push_back({&Own, Location(Own.Space)});
      Given.Targets.back().Where.narrow(1);
      examineBlock(Index, Given);
    });
  }

  /// Returns false, and changes nothing, if that is of no use or would take too large a buffer.
  bool lower(Substitution &Made, TypeShapes &Types, bool IsSoleThread) {
    if (Blocks.empty())
      return false;
    Made.Served = Served;
    if (How == Method::Search || How == Method::Sort) {
      const Shape *Record = Blocks.front().Record;
      if (!Record || Record->Size != ElementSize || Record->Size > MaxBuffer)
        return false;
      return How == Method::Search ? lowerSearch(Call, ElementSize, Made)
                                   : lowerSort(Call, Types.typeFor(Record), IsSoleThread, Made);
    }
    // Another thread could use the stream between two records.
    if (How == Method::Stream && MaxLength > Step && startsThreads(*Call.getModule()))
      How = Method::AtOnce;
    const bool IsOneStruct = !Letters.contains('n');
    if (!IsOneStruct && (Step == 0 || (How == Method::AtOnce ? MaxLength : Step) > MaxBuffer))
      return false;
    Routine R(Call.getFunctionType(), Callee.getName() + ".gathered", *Call.getFunction());
    if (How == Method::AtOnce)
      emitAtOnce(R);
    else
      emitInSteps(R);
    Made.redirect(Call, Made.own(R.finish()));
    return true;
  }

private:
  Value *factor(char Letter) const {
    return Letters.contains(Letter) ? Call.getArgOperand(Letters.find(Letter)) : nullptr;
  }

  void examineBlocks(function_ref<void(unsigned)> Examine) {
    for (auto [Index, Letter] : enumerate(Letters))
      if (Letter == 'R' || Letter == 'W')
        Examine(Index);
    Step = !Blocks.empty() && Blocks.front().Record ? Blocks.front().Record->Size : Granule;
  }

  void measure(function_ref<Offset(Value *)> LengthOf) {
    if (!factor('n'))
      return;
    const Offset Size = LengthOf(factor('n'));
    const Offset Count = factor('m') ? LengthOf(factor('m')) : Offset(1);
    auto DivisorOf = [](const Offset &O) { return std::gcd(O.stride(), O.Constant); };
    auto Product = [](int64_t A, int64_t B) {
      return static_cast<int64_t>(
          std::min<uint64_t>(SaturatingMultiply<uint64_t>(A, B), Interval::Infinity));
    };
    ElementSize = Size.isConstant() ? Size.Constant : 0;
    MaxLength = Product(Size.range().Max, Count.range().Max);
    IsConstant = Size.isConstant() && Count.isConstant() && MaxLength < Offset::Limit;
    Granule = How == Method::Search || How == Method::Sort
                  ? ElementSize
                  : Product(DivisorOf(Size), DivisorOf(Count));
    if (Granule >= Offset::Limit)
      Granule = 1;
  }

  void examineBlock(unsigned Index, const Pointer &Given) {
    Block Found = {Index, Letters[Index] == 'W', nullptr};
    const size_t NumServed = Served.size();
    const bool KnowsAll = !Given.MayBeRaw && isTraceable(Call.getArgOperand(Index));
    int64_t Largest = KnowsAll ? 0 : Interval::Infinity;
    for (const Target &T : Given.Targets) {
      const Location &Where = T.Where;
      Largest = std::max(Largest, T.In->Var->IsOpen ? Interval::Infinity : T.In->Space->Size);
      const Shape *Record = recordAt(Where, Granule);
      // A struct has no other size than its shape's, so all targets must agree on that.
      if (!factor('n') && (!Record || Record->Size > MaxBuffer || !KnowsAll || T.In->Var->IsOpen ||
                           (Found.Record && Found.Record->Size != Record->Size)))
        return Served.truncate(NumServed);
      // A run-time length that is no number of records is meant for one member.
      const bool IsInLeaf = Where.node()->isLeaf() && Where.fits(MaxLength);
      if (IsInLeaf || Where.depth() == 0 || (!Record && !IsConstant))
        continue;
      Found.Record = Found.Record ? Found.Record : Record;
      Served.push_back(T.In->Var->Storage);
    }
    if (Served.size() == NumServed)
      return;
    Blocks.push_back(Found);
    // No valid call goes beyond its variable.
    if (!IsConstant)
      MaxLength = std::min(MaxLength, Largest);
  }

  Value *emitLength(Routine &R, ArrayRef<Value *> Arguments) const {
    if (IsConstant)
      return R.number(MaxLength);
    Value *Size = Arguments[Letters.find('n')];
    return factor('m') ? R.CreateMul(Size, Arguments[Letters.find('m')]) : Size;
  }

  static AllocaInst *emitBuffer(Routine &R, int64_t Size) {
    AllocaInst *Buffer = R.local(ArrayType::get(R.getInt8Ty(), Size), "gathered");
    Buffer->setAlignment(Align(16));
    return Buffer;
  }

  SmallVector<Value *, 4> argumentsOf(Routine &R) const {
    SmallVector<Value *, 4> Arguments;
    for (auto [Index, Letter] : enumerate(Letters))
      Arguments.push_back(R.argument(Index, Letter == 'R' || Letter == 'W' ? "records" : ""));
    return Arguments;
  }

  Value *emitCall(Routine &R, ArrayRef<Value *> Arguments) const {
    CallInst *New = R.CreateCall(&Callee, Arguments);
    keepExtensions(Call, *New);
    return New;
  }

  /// What is written is gathered too, since the call may leave some of it alone.
  void emitAtOnce(Routine &R) const {
    const SmallVector<Value *, 4> Given = argumentsOf(R);
    SmallVector<Value *, 4> Passed = Given;
    auto Copy = [&](const Block &B, Value *To, Value *From) {
      const int64_t Size = factor('n') ? Step : B.Record->Size;
      Value *Count = factor('n') ? R.CreateUDiv(emitLength(R, Given), R.number(Size)) : R.number(1);
      R.when(R.CreateIsNotNull(Given[B.Index]), [&] {
        R.countTo(Count, [&](Value *Index) {
          R.CreateMemCpy(elementAt(R, To, Size, Index), {}, elementAt(R, From, Size, Index), {},
                         R.number(Size));
        });
      });
    };
    SmallVector<Value *, 2> Buffers;
    for (const Block &B : Blocks) {
      Copy(B, Buffers.emplace_back(emitBuffer(R, factor('n') ? MaxLength : B.Record->Size)),
           Given[B.Index]);
      Passed[B.Index] = R.CreateSelect(R.CreateIsNull(Given[B.Index]),
                                       ConstantPointerNull::get(R.getPtrTy()), Buffers.back());
    }
    Value *Result = emitCall(R, Passed);
    for (auto [B, Buffer] : zip_equal(Blocks, Buffers))
      if (B.IsWritten)
        Copy(B, Given[B.Index], Buffer);
    if (ReturnsBlock)
      Result = R.CreateSelect(R.CreateIsNull(Result), ConstantPointerNull::get(R.getPtrTy()),
                              Given[Letters.find('W')]);
    R.CreateRet(Result);
  }

  /// Stops at the first difference, or where the stream does.
  void emitInSteps(Routine &R) const {
    const SmallVector<Value *, 4> Given = argumentsOf(R);
    Value *Length = emitLength(R, Given);
    R.when(R.CreateIsNull(Length), [&] { R.CreateRet(Constant::getNullValue(Call.getType())); });
    R.countTo(R.CreateUDiv(Length, R.number(Step)), [&](Value *Index) {
      SmallVector<Value *, 4> Passed = Given;
      for (auto [Argument, Letter] : zip_equal(Passed, Letters))
        if (Letter == 'R' || Letter == 'W')
          Argument = elementAt(R, Argument, Step, Index);
        else if (Letter == 'n' || Letter == 'm')
          Argument = R.number(Letter == Letters[2] ? Step : 1);
      const SmallVector<Value *, 4> Records = Passed;
      for (const Block &B : Blocks)
        R.CreateMemCpy(Passed[B.Index] = emitBuffer(R, Step), {}, Records[B.Index], {},
                       R.number(Step));
      Value *Result = emitCall(R, Passed);
      if (How == Method::Compare)
        return R.when(R.CreateIsNotNull(Result), [&] { R.CreateRet(Result); });
      if (Blocks.front().IsWritten)
        R.CreateMemCpy(Records.front(), {}, Passed.front(), {}, R.number(Step));
      R.when(R.CreateICmpULT(Result, R.number(Step)), [&] {
        Value *Done = R.CreateAdd(R.CreateMul(Index, R.number(Step)), Result);
        R.CreateRet(R.CreateUDiv(Done, Given[Letters.find('n')]));
      });
    });
    R.CreateRet(How == Method::Compare ? Constant::getNullValue(Call.getType())
                                       : Given[Letters.find('m')]);
  }

  CallBase &Call;
  Function &Callee;
  Method How;
  const StringRef Letters;
  const bool ReturnsBlock;
  Function *Idle = nullptr;
  /// The length is a multiple of `Granule`, and that of `Step`.
  int64_t Granule = 0;
  int64_t Step = 0;
  int64_t MaxLength = Interval::Infinity;
  bool IsConstant = false;
  /// 0 if it is not a constant.
  int64_t ElementSize = 0;
  SmallVector<Block, 2> Blocks;
  SmallVector<Value *, 2> Served;
};

std::vector<RecordCall> findRecordCalls(Module &M) {
  std::vector<RecordCall> Calls;
  for (Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic())
      for (Use &U : F.uses())
        if (auto *Call = dyn_cast<CallBase>(U.getUser());
            Call && Call->isCallee(&U) && isRecordCall(Call))
          Calls.emplace_back(*Call, lookUp(*Call));
  return Calls;
}

std::vector<Substitution> lowerAll(MutableArrayRef<RecordCall> Calls, TypeShapes &Types,
                                   bool IsSoleThread) {
  std::vector<Substitution> Made;
  for (RecordCall &Call : Calls)
    if (Substitution One; Call.lower(One, Types, IsSoleThread))
      Made.push_back(std::move(One));
  return Made;
}

} // namespace

bool isRecordCall(const Value *Use) {
  const auto *Call = dyn_cast_or_null<CallBase>(Use);
  return Call && !lookUp(*Call).Letters.empty();
}

std::vector<Substitution> lowerRecordCalls(Module &M, TypeShapes &Types, const Options &Opts,
                                           const TopFunction &Top, const Survey &Walk) {
  std::vector<RecordCall> Calls = findRecordCalls(M);
  if (Calls.empty())
    return {};
  Substitution Trial;
  for (RecordCall &Call : Calls)
    Call.suspend(Trial);
  {
    Probe Known(M, Types, Opts, Top, Walk);
    for (RecordCall &Call : Calls)
      Call.examine(Known);
  }
  Trial.undo();
  return lowerAll(Calls, Types, Opts.WholeProgram && !startsThreads(M));
}

std::vector<Substitution> lowerPlainRecordCalls(Module &M, TypeShapes &Types) {
  std::vector<RecordCall> Calls = findRecordCalls(M);
  for (RecordCall &Call : Calls)
    Call.glance(Types);
  return lowerAll(Calls, Types, false);
}

} // namespace rmstruct
