//===- RecordCalls.cpp - Whole records through the C library --------------===//

#include "lower/RecordCalls.h"

#include "lower/Reentry.h"
#include "lower/Routine.h"
#include "lower/Sorting.h"
#include "support/SourceNames.h"
#include "support/Types.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Module.h"

#include <numeric>

using namespace llvm;

namespace rmstruct {
namespace {

/// A buffer is on the stack.
constexpr int64_t MaxBuffer = 64 << 10;

using Method = LibraryFunction::Method;
using Result = LibraryFunction::Result;

bool isGathered(Role Does) {
  return is_contained({Role::ReadsBlock, Role::WritesBlock, Role::ReadsStruct, Role::WritesStruct},
                      Does);
}

/// Null unless \p Call has the types that its substitute will use.
const LibraryFunction *lookUp(const CallBase &Call) {
  const LibraryFunction *Known = libraryFunctionOf(Call);
  if (!Known || Known->Gathers == Method::None || Call.getFunctionType()->isVarArg() ||
      Call.isMustTailCall() || Call.getCallingConv() != CallingConv::C)
    return nullptr;
  Type *Pointer = PointerType::get(Call.getContext(), 0);
  for (auto [Does, Given] : zip_equal(Known->Parameters, Call.args()))
    if (is_contained({Role::Number, Role::Descriptor, Role::Size, Role::Count}, Does)
            ? !Given->getType()->isIntegerTy()
            : Given->getType() != Pointer)
      return nullptr;
  Type *Given = Call.getType();
  bool Fits = Given->isIntOrPtrTy();
  if (Known->Gathers == Method::Sort)
    Fits = Given->isVoidTy();
  else if (Known->Gathers == Method::Search || Known->Returns == Result::WrittenStruct)
    Fits = Given == Pointer;
  else if (Known->Returns == Result::ElementsDone)
    Fits = Given == Call.getDataLayout().getIndexType(Pointer);
  else if (Known->Gathers == Method::Compare || Known->Returns == Result::BytesDone)
    Fits = Given->isIntegerTy();
  return Fits ? Known : nullptr;
}

/// The outermost record that begins at \p Where, and whose size \p Fits.
const Shape *recordAt(const Location &Where, function_ref<bool(int64_t)> Fits) {
  for (const Level &Above : Where.Trail)
    if (Above.Node->isRecord() && Above.Start == Where.start() && Fits(Above.Node->Size))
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

/// Whether \p Address, which is in a local, is only read, written, or lent to these calls.
bool isPrivate(const Value &Address) {
  return all_of(Address.uses(), [](const Use &U) {
    const auto *I = cast<Instruction>(U.getUser());
    if (isa<GetElementPtrInst>(I))
      return isPrivate(*I);
    return isa<LoadInst, MemIntrinsic, LifetimeIntrinsic>(I) ||
           (isa<StoreInst>(I) && U.getOperandNo() == 1) ||
           (isRecordCall(I) && !lookUp(*cast<CallBase>(I))->indexOf(Role::Comparator) &&
            (I->use_empty() || lookUp(*cast<CallBase>(I))->Returns != Result::WrittenStruct));
  });
}

/// Whether \p Address plainly leads to no struct, as with the buffer of a substitute.
bool isInNumbers(const Value *Address) {
  SmallVector<const Value *, 2> Bases;
  getUnderlyingObjects(Address, Bases);
  return all_of(Bases, [](const Value *Base) {
    if (const auto *Global = dyn_cast<GlobalVariable>(Base))
      return !holdsStruct(Global->getValueType());
    const auto *Slot = dyn_cast<AllocaInst>(Base);
    return Slot ? !holdsStruct(Slot->getAllocatedType()) : isa<ConstantPointerNull>(Base);
  });
}

/// An IR type must not be read before the variables have paired it with its debug info.
const Shape *shapeOfLocal(AllocaInst &Slot, TypeShapes &Types) {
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
  RecordCall(CallBase &Call, const LibraryFunction &Known, const Reentry &Risks)
      : Call(Call), Callee(*Call.getCalledFunction()), Known(Known), Risks(Risks),
        How(Known.Gathers) {}

  /// The graph has the blocks of the others, but to it these are calls that let addresses escape.
  bool hidesItsTargets() const {
    return How == Method::Sort || How == Method::Search || takesStruct();
  }

  /// Until it is resumed, the call does nothing with its arguments.
  void suspend() {
    Routine R(Call.getFunctionType(), "", *Call.getFunction());
    R.CreateRet(How == Method::Sort     ? nullptr
                : How == Method::Search ? R.argument(1, "")
                                        : Constant::getNullValue(Call.getType()));
    Attributes = Call.getAttributes();
    redirect(Call, R.finish());
  }

  void resume() {
    Function *Idle = Call.getCalledFunction();
    Call.setCalledFunction(&Callee);
    Call.setAttributes(Attributes);
    Idle->eraseFromParent();
  }

  /// \p Passed has the node that each argument of a call flows into.
  void examine(Plan &Seen, const DenseMap<const Use *, NodeId> &Passed) {
    measure([&](Value *Factor) { return Seen.Routes.lengthOf(Factor, Call); });
    examineBlocks([&](unsigned Index) {
      examineBlock(Index, Seen.round().Points[Passed.lookup(&Call.getArgOperandUse(Index))]);
    });
  }

  /// Does without the analysis, so it sees only constant lengths, and locals that the call names.
  void examineLocals(TypeShapes &Types) {
    auto IsFixed = [](Value *Factor) {
      return !Factor ||
             (isa<ConstantInt>(Factor) && cast<ConstantInt>(Factor)->getValue().isIntN(31));
    };
    if (!IsFixed(factor(Role::Size)) || !IsFixed(factor(Role::Count)) || How == Method::Sort ||
        How == Method::Search)
      return;
    measure([](Value *Factor) { return Offset(cast<ConstantInt>(Factor)->getSExtValue()); });
    examineBlocks([&](unsigned Index) {
      auto *Slot = dyn_cast<AllocaInst>(Call.getArgOperand(Index));
      const Shape *Whole = Slot ? shapeOfLocal(*Slot, Types) : nullptr;
      // Code that runs within the call could look at a local that it has the address of.
      if (!Whole || (Known.Reenters != LibraryFunction::Reentry::Never && !isPrivate(*Slot)))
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
  bool lower(TypeShapes &Types, bool IsSoleThread) {
    if (Blocks.empty() || CanBeSeen)
      return false;
    if (How == Method::Search || How == Method::Sort) {
      const Shape *Record = Blocks.front().Record;
      if (!Record || Record->Size != ElementSize || Record->Size > MaxBuffer)
        return false;
      return How == Method::Search ? lowerSearch(Call, ElementSize)
                                   : lowerSort(Call, Types.typeFor(Record), IsSoleThread);
    }
    // Another thread could use the stream between two records.
    if (How == Method::Stream && MaxLength > Step && startsThreads(*Call.getModule()))
      How = Method::AtOnce;
    if (Step == 0 || (How == Method::AtOnce ? MaxLength : Step) > MaxBuffer)
      return false;
    Routine R(Call.getFunctionType(), Callee.getName() + ".gathered", *Call.getFunction());
    if (How == Method::AtOnce)
      emitAtOnce(R);
    else
      emitInSteps(R);
    redirect(Call, R.finish());
    return true;
  }

private:
  Value *factor(Role Wanted) const {
    const std::optional<unsigned> Index = Known.indexOf(Wanted);
    return Index ? Call.getArgOperand(*Index) : nullptr;
  }

  bool takesStruct() const { return Known.Takes != LibraryFunction::Struct::None; }

  void examineBlocks(function_ref<void(unsigned)> Examine) {
    for (auto [Index, Does] : enumerate(Known.Parameters))
      if (isGathered(Does))
        Examine(Index);
    Step = !Blocks.empty() && Blocks.front().Record ? Blocks.front().Record->Size : Granule;
  }

  void measure(function_ref<Offset(Value *)> LengthOf) {
    const Offset Size =
        takesStruct() ? sizeOf(Known.Takes, *Call.getModule()) : LengthOf(factor(Role::Size));
    const Offset Count = factor(Role::Count) ? LengthOf(factor(Role::Count)) : Offset(1);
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
    const Role Does = Known.Parameters[Index];
    Block Found = {Index, Does == Role::WritesBlock || Does == Role::WritesStruct, nullptr};
    bool Helps = false;
    const bool KnowsAll = !Given.MayBeRaw && isTraceable(Call.getArgOperand(Index));
    int64_t Largest = KnowsAll ? 0 : Interval::Infinity;
    for (const Target &T : Given.Targets) {
      const Location &Where = T.Where;
      Largest = std::max(Largest, T.In->Var->IsOpen ? Interval::Infinity : T.In->Space->Size);
      const Shape *Record = recordAt(Where, [&](int64_t Size) {
        return takesStruct() ? Size == Granule : Granule % Size == 0;
      });
      // The size of the library's struct is the target's business, so the program must confirm it.
      if (takesStruct() && !Record)
        return;
      // A run-time length that is no number of records is meant for one member.
      const bool IsInLeaf = Where.node()->isLeaf() && Where.fits(MaxLength);
      if (IsInLeaf || Where.depth() == 0 || (!Record && !IsConstant))
        continue;
      Found.Record = Found.Record ? Found.Record : Record;
      Helps = true;
      // A summary may stand for globals as well as locals.
      Value *Storage = T.In->isSummary() ? &Call : T.In->Var->Storage;
      CanBeSeen |= !Risks.allowsCopy(Known, *Storage, Found.IsWritten);
    }
    if (!Helps)
      return;
    Blocks.push_back(Found);
    // Whatever else the pointer may reach is copied too, and may be a global.
    if (!KnowsAll)
      CanBeSeen |= !Risks.allowsCopy(Known, *Call.getArgOperand(Index), Found.IsWritten);
    // No valid call goes beyond its variable.
    if (!IsConstant)
      MaxLength = std::min(MaxLength, Largest);
  }

  Value *emitLength(Routine &R, ArrayRef<Value *> Arguments) const {
    if (IsConstant)
      return R.number(MaxLength);
    Value *Size = argumentFor(Role::Size, Arguments);
    return factor(Role::Count) ? R.CreateMul(Size, argumentFor(Role::Count, Arguments)) : Size;
  }

  Value *argumentFor(Role Wanted, ArrayRef<Value *> Arguments) const {
    return Arguments[find(Known.Parameters, Wanted) - Known.Parameters.begin()];
  }

  /// \p Given, with factors that make the function count in bytes, of which there are \p Length.
  SmallVector<Value *, 4> inBytes(Routine &R, ArrayRef<Value *> Given, Value *Length) const {
    SmallVector<Value *, 4> Passed(Given);
    for (auto [Argument, Does] : zip_equal(Passed, Known.Parameters))
      if (Does == Role::Size || Does == Role::Count)
        Argument = Does == Role::Size && factor(Role::Count) ? R.number(1) : Length;
    return Passed;
  }

  static AllocaInst *emitBuffer(Routine &R, int64_t Size) {
    AllocaInst *Buffer = R.local(ArrayType::get(R.getInt8Ty(), Size), "gathered");
    Buffer->setAlignment(Align(16));
    return Buffer;
  }

  SmallVector<Value *, 4> argumentsOf(Routine &R) const {
    SmallVector<Value *, 4> Arguments;
    for (auto [Index, Does] : enumerate(Known.Parameters))
      Arguments.push_back(isa<ConstantPointerNull>(Call.getArgOperand(Index))
                              ? Call.getArgOperand(Index)
                              : R.argument(Index, isGathered(Does) ? "records" : ""));
    return Arguments;
  }

  /// Copies one step, or only \p Bytes of it if that is less.
  void copyStep(Routine &R, Value *To, Value *From, Value *Bytes) const {
    Value *Whole = R.number(Step);
    if (!Bytes) {
      R.CreateMemCpy(To, {}, From, {}, Whole);
      return;
    }
    R.when(R.CreateICmpUGE(Bytes, Whole), [&] { R.CreateMemCpy(To, {}, From, {}, Whole); });
    R.when(R.CreateICmpULT(R.CreateSub(Bytes, R.number(1)), R.number(Step - 1)),
           [&] { R.CreateMemCpy(To, {}, From, {}, Bytes); });
  }

  /// How many bytes the call has stored in its block. \p Returned is null if it has thrown.
  Value *emitBytesWritten(Routine &R, ArrayRef<Value *> Given, Value *Returned) const {
    if (Known.Returns == Result::InputStream)
      return R.CreateCall(
          Call.getModule()->getOrInsertFunction("_ZNKSi6gcountEv", R.numberType(), R.getPtrTy()),
          Given.front());
    Value *Done = R.CreateSExtOrTrunc(Returned, R.numberType());
    return R.CreateSelect(R.CreateIsNeg(Done), R.number(0), Done);
  }

  /// Of a block that is written, nothing is read, and only the callee's bytes come back.
  void emitAtOnce(Routine &R) const {
    const SmallVector<Value *, 4> Given = argumentsOf(R);
    Value *Length = emitLength(R, Given);
    SmallVector<Value *, 4> Passed = inBytes(R, Given, Length);
    auto Copy = [&](const Block &B, Value *To, Value *From, Value *Bytes) {
      R.when(R.CreateIsNotNull(Given[B.Index]), [&] {
        R.countTo(R.CreateUDiv(Length, R.number(Step)), [&](Value *Index) {
          Value *Left = Bytes ? R.CreateBinaryIntrinsic(Intrinsic::usub_sat, Bytes,
                                                        R.CreateMul(Index, R.number(Step)))
                              : nullptr;
          copyStep(R, elementAt(R, To, Step, Index), elementAt(R, From, Step, Index), Left);
        });
      });
    };
    SmallVector<Value *, 2> Buffers;
    for (const Block &B : Blocks) {
      Buffers.push_back(emitBuffer(R, MaxLength));
      if (!B.IsWritten || takesStruct())
        Copy(B, Buffers.back(), Given[B.Index], nullptr);
      Passed[B.Index] = R.CreateSelect(R.CreateIsNull(Given[B.Index]),
                                       ConstantPointerNull::get(R.getPtrTy()), Buffers.back());
    }
    auto Scatter = [&](Value *Returned) {
      for (auto [B, Buffer] : zip_equal(Blocks, Buffers))
        if (B.IsWritten)
          Copy(B, Given[B.Index], Buffer,
               takesStruct() ? nullptr : emitBytesWritten(R, Given, Returned));
    };
    Value *Returned = Known.Returns == Result::InputStream
                          ? R.callLike(Call, Passed, [&] { Scatter(nullptr); })
                          : R.callLike(Call, Passed);
    if (Known.Returns == Result::Interrupted)
      R.when(R.CreateIsNotNull(Returned), [&] { Scatter(Returned); });
    else
      Scatter(Returned);
    if (Known.Returns == Result::WrittenStruct)
      Returned = R.CreateSelect(R.CreateIsNull(Returned), ConstantPointerNull::get(R.getPtrTy()),
                                argumentFor(Role::WritesStruct, Given));
    if (Known.Returns == Result::ElementsDone)
      Returned = R.CreateUDiv(
          Returned,
          R.CreateBinaryIntrinsic(Intrinsic::umax, argumentFor(Role::Size, Given), R.number(1)));
    R.CreateRet(Returned);
  }

  /// Stops at the first difference, or where the stream does.
  void emitInSteps(Routine &R) const {
    const SmallVector<Value *, 4> Given = argumentsOf(R);
    Value *Length = emitLength(R, Given);
    R.when(R.CreateIsNull(Length), [&] { R.CreateRet(Constant::getNullValue(Call.getType())); });
    R.countTo(R.CreateUDiv(Length, R.number(Step)), [&](Value *Index) {
      SmallVector<Value *, 4> Passed = inBytes(R, Given, R.number(Step));
      for (auto [Argument, Does] : zip_equal(Passed, Known.Parameters))
        if (isGathered(Does))
          Argument = elementAt(R, Argument, Step, Index);
      const SmallVector<Value *, 4> Records = Passed;
      for (const Block &B : Blocks) {
        Passed[B.Index] = emitBuffer(R, Step);
        if (!B.IsWritten)
          copyStep(R, Passed[B.Index], Records[B.Index], nullptr);
      }
      Value *Returned = R.callLike(Call, Passed);
      if (How == Method::Compare)
        return R.when(R.CreateIsNotNull(Returned), [&] { R.CreateRet(Returned); });
      if (Blocks.front().IsWritten)
        copyStep(R, Records.front(), Passed.front(), Returned);
      R.when(R.CreateICmpULT(Returned, R.number(Step)), [&] {
        Value *Done = R.CreateAdd(R.CreateMul(Index, R.number(Step)), Returned);
        R.CreateRet(R.CreateUDiv(Done, argumentFor(Role::Size, Given)));
      });
    });
    R.CreateRet(How == Method::Compare ? Constant::getNullValue(Call.getType())
                                       : argumentFor(Role::Count, Given));
  }

  CallBase &Call;
  Function &Callee;
  const LibraryFunction &Known;
  const Reentry &Risks;
  Method How;
  /// The program could tell that a block is a copy.
  bool CanBeSeen = false;
  /// Those of the call, while it is suspended.
  AttributeList Attributes;
  /// The length is a multiple of `Granule`, and that of `Step`.
  int64_t Granule = 0;
  int64_t Step = 0;
  int64_t MaxLength = Interval::Infinity;
  bool IsConstant = false;
  /// 0 if it is not a constant.
  int64_t ElementSize = 0;
  SmallVector<Block, 2> Blocks;
};

std::vector<RecordCall> findRecordCalls(Module &M, const Reentry &Risks) {
  std::vector<RecordCall> Calls;
  for (Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic())
      for (Use &U : F.uses())
        if (auto *Call = dyn_cast<CallBase>(U.getUser());
            Call && Call->isCallee(&U) && isRecordCall(Call))
          Calls.emplace_back(*Call, *lookUp(*Call), Risks);
  return Calls;
}

} // namespace

bool isRecordCall(const Value *Use) {
  const auto *Call = dyn_cast_or_null<CallBase>(Use);
  const LibraryFunction *Known = Call ? lookUp(*Call) : nullptr;
  return Known && any_of(zip_equal(Known->Parameters, Call->args()), [](const auto &Given) {
           return isGathered(std::get<0>(Given)) && !isInNumbers(std::get<1>(Given));
         });
}

void lowerRecordCallsOnLocals(Module &M, TypeShapes &Types, const Options &Opts) {
  const Reentry Risks(M, Opts.WholeProgram);
  std::vector<RecordCall> Calls = findRecordCalls(M, Risks);
  for (RecordCall &Call : Calls)
    Call.examineLocals(Types);
  for (RecordCall &Call : Calls)
    Call.lower(Types, /*IsSoleThread=*/false);
}

bool lowerRecordCalls(Module &M, const Options &Opts, function_ref<Plan &()> Collect) {
  const Reentry Risks(M, Opts.WholeProgram);
  std::vector<RecordCall> Calls = findRecordCalls(M, Risks);
  auto Hiding = make_filter_range(Calls, std::mem_fn(&RecordCall::hidesItsTargets));
  bool Changed = !Hiding.empty();
  for_each(Hiding, std::mem_fn(&RecordCall::suspend));
  Plan &Seen = Collect();
  DenseMap<const Use *, NodeId> Passed;
  for (const Flow &F : Seen.Graph.Flows)
    if (!Calls.empty() && isa_and_nonnull<CallBase>(F.At) && !Seen.round().isRaw(F.To))
      Passed[F.Operand] = F.To;
  for (RecordCall &Call : Calls)
    Call.examine(Seen, Passed);
  Seen.Routes.forgetRanges();
  for_each(Hiding, std::mem_fn(&RecordCall::resume));
  const bool IsSoleThread = Opts.WholeProgram && !startsThreads(M);
  for (RecordCall &Call : Calls)
    Changed |= Call.lower(Seen.Types, IsSoleThread);
  return Changed;
}

} // namespace rmstruct
