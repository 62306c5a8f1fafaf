//===- StreamCalls.cpp - Replace the members of FIFO classes by operations on fields ===//

#include "hardware/fifos/StreamCalls.h"

#include "prepare/Aggregates.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/Stop.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// The table of library functions has it too.
constexpr StringLiteral Barrier = "rm_struct.stream.object";

Value *callReal(IRBuilderBase &Builder, Function &Member, ArrayRef<Value *> Arguments) {
  CallInst *Call = Builder.CreateCall(&Member, Arguments);
  Call->setCallingConv(Member.getCallingConv());
  Call->setAttributes(Member.getAttributes().removeFnAttributes(Member.getContext()));
  return Call;
}

} // namespace

unsigned thisOf(const Function &Member) {
  return Member.hasParamAttribute(0, Attribute::StructRet);
}

Argument *elementOf(Function &Member) {
  if (thisOf(Member) > 0)
    return Member.getArg(0);
  return Member.arg_size() > 1 && Member.getArg(1)->getType()->isPointerTy() ? Member.getArg(1)
                                                                             : nullptr;
}

bool isPlainLifetime(const Function &Member, const DISubprogram &Source) {
  const auto Signature = Source.getType()->getTypeArray();
  return Member.arg_size() == (Signature.size() == 3 && isText(Signature[2]) ? 2 : 1);
}

void callDirectly(CallInst &Call, const PendingOp &Op) {
  IRBuilder<> Builder(&Call);
  Value *Result = nullptr;
  const StreamField &Field = Op.Class->Fields[Op.Field];
  if (Op.Real)
    Result = Builder.CreateCall(
        Op.Real, to_vector_of<Value *>(drop_begin(Call.args(), Op.Does == StreamOp::Simulate)));
  else if (Op.Does == StreamOp::Get)
    Result =
        Field.load(Builder, Op.Class->Buffer, Field.subscriptsOf(Builder, Call.getArgOperand(1)));
  else if (Op.Does == StreamOp::Put)
    Field.store(Builder, Op.Class->Buffer, Field.subscriptsOf(Builder, Call.getArgOperand(1)),
                Call.getArgOperand(2));
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

void finishBody(IRBuilderBase &Builder, Value *Result) {
  Instruction *End = &*Builder.GetInsertPoint();
  Function &F = *End->getFunction();
  Builder.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
  End->eraseFromParent();
  scalariseAggregates(F);
}

Function *StreamClass::memberFor(StreamMember Kind) const {
  const auto *Found = find_if(Members, [&](const auto &Entry) { return Entry.second == Kind; });
  return Found == Members.end() ? nullptr : Found->first;
}

FunctionType *typeOf(StreamOp Does, LLVMContext &Context) {
  Type *Pointer = PointerType::get(Context, 0);
  Type *Count = Type::getInt64Ty(Context);
  if (Does == StreamOp::Holds)
    return FunctionType::get(Type::getInt1Ty(Context), {Pointer, Count}, false);
  return FunctionType::get(Does == StreamOp::Size ? Count
                           : Does == StreamOp::Empty || Does == StreamOp::Full
                               ? Type::getInt1Ty(Context)
                               : Type::getVoidTy(Context),
                           Pointer, false);
}

/// A piece has the alignment of its words, so a stream that needs more stays where it is.
Value *StreamCalls::emitBarrier(IRBuilderBase &Builder, const StreamClass &Class, Value *Object) {
  const Shape *Field = Types.of(Class.Source);
  if (!Field || Field->Alignment < Class.Alignment || Object->getType() != Builder.getPtrTy())
    return Object;
  Type *Size = M.getDataLayout().getIndexType(Object->getType());
  FunctionCallee Callee =
      M.getOrInsertFunction(Barrier, Object->getType(), Object->getType(), Size);
  cast<Function>(Callee.getCallee())->setDoesNotThrow();
  return Builder.CreateCall(Callee, {Object, ConstantInt::get(Size, Field->Size)});
}

void StreamCalls::removeBarriers() {
  Function *F = M.getFunction(Barrier);
  if (!F)
    return;
  for (User *Call : make_early_inc_range(F->users())) {
    Call->replaceAllUsesWith(Call->getOperand(0));
    cast<Instruction>(Call)->eraseFromParent();
  }
  F->eraseFromParent();
}

void StreamCalls::callRealObjects() {
  for (const auto &[F, Op] : Pending)
    while (!F->use_empty())
      callDirectly(*cast<CallInst>(F->user_back()), Op);
  Pending.clear();
  for (Value *Symbol : reverse(Added))
    if (auto *Own = cast_or_null<GlobalObject>(Symbol); Own && Own->use_empty())
      Own->eraseFromParent();
    else if (Own && !Own->isDeclaration())
      Own->setLinkage(GlobalValue::InternalLinkage);
}

Function *StreamCalls::define(FunctionType *Type, const Twine &Name) {
  Function *F = Function::Create(Type, GlobalValue::ExternalLinkage, "rm_struct.stream." + Name, M);
  new UnreachableInst(M.getContext(), BasicBlock::Create(M.getContext(), "entry", F));
  Added.emplace_back(F);
  return F;
}

Function *StreamCalls::writeOrStop(StreamClass &Class) {
  Function *Transfer = define(typeOf(StreamOp::Empty, M.getContext()), "transfer");
  IRBuilder<> Builder(&Transfer->front().front());
  emitIf(Builder, Builder.CreateNot(Builder.CreateCall(Class.WriteAttempt, Transfer->getArg(0))),
         [&] {
           emitStop(Builder,
                    "a '" + Class.Source->getName() +
                        "' is full, and the program has no member 'full' to ask it by",
                    "stream-full");
         });
  finishBody(Builder, Builder.getTrue());
  return Transfer;
}

Function *StreamCalls::simulate(StreamClass &Class, StreamOp Does) {
  Function *&Made = Class.Real[Does];
  if (Made)
    return Made;
  Made = define(typeOf(Does, M.getContext()), "real");
  IRBuilder<> Builder(&Made->front().front());
  Value *Object = Made->getArg(0);
  Constant *Null = Class.Next->getInitializer();
  FunctionType *TransferType = typeOf(StreamOp::Empty, M.getContext());
  auto TakeNext = [&] {
    Value *Next = Builder.CreateLoad(Null->getType(), Class.Next);
    Builder.CreateStore(Null, Class.Next);
    return Next;
  };
  if (Does == StreamOp::Fetch || Does == StreamOp::Send) {
    Value *Next = TakeNext();
    // A test that has made the transfer leaves an address that is no function's.
    emitIf(Builder, Builder.CreateICmpNE(Next, Class.Buffer), [&] {
      Value *Transfer =
          Builder.CreateSelect(Builder.CreateIsNull(Next), Class.Usual.at(Does), Next);
      emitIf(Builder, Builder.CreateNot(Builder.CreateCall(TransferType, Transfer, Object)), [&] {
        emitStop(Builder,
                 "a '" + Class.Source->getName() + "' has refused a transfer that it had promised",
                 "stream-refused");
      });
    });
    finishBody(Builder, nullptr);
    return Made;
  }
  if (Does == StreamOp::Empty || Does == StreamOp::Full) {
    // Before a transfer that must not block, only the member itself knows the answer.
    Value *Next = TakeNext();
    if (Does == StreamOp::Empty && !Class.memberFor(Member::Empty))
      Next = Builder.CreateSelect(Builder.CreateIsNull(Next), Class.Attempt, Next);
    Instruction *Untried = &*Builder.GetInsertPoint();
    Builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Next), Untried->getIterator(), true));
    Value *Done = Builder.CreateCall(TransferType, Next, Object);
    Builder.CreateStore(Builder.CreateSelect(Done, Class.Buffer, Null), Class.Next);
    finishBody(Builder, Builder.CreateNot(Done));
    Builder.SetInsertPoint(Untried);
  }
  // The kernel alone shows no element before it asks for room, so that can only be tried later.
  if (Does == StreamOp::Full && Class.WriteAttempt && !Class.memberFor(Member::Full))
    Builder.CreateStore(writeOrStop(Class), Class.Next);
  // A template has only the members that the program uses.
  Value *Result = Constant::getNullValue(Made->getReturnType());
  if (Function *Test = Class.memberFor(Does == StreamOp::Empty  ? Member::Empty
                                       : Does == StreamOp::Full ? Member::Full
                                       : Does == StreamOp::Size ? Member::Size
                                                                : Member::Holds)) {
    SmallVector<Value *, 2> Arguments = {Object};
    if (Does == StreamOp::Holds)
      Arguments.push_back(Builder.CreateZExtOrTrunc(Made->getArg(1), Test->getArg(1)->getType()));
    Result = callReal(Builder, *Test, Arguments);
    Result = Does == StreamOp::Size ? Builder.CreateZExtOrTrunc(Result, Made->getReturnType())
                                    : Builder.CreateIsNotNull(Result);
  }
  finishBody(Builder, Result);
  return Made;
}

Function *StreamCalls::pending(StreamClass &Class, StreamOp Does, unsigned Field, Function *Real) {
  const bool HasValue = Does == StreamOp::Get || Does == StreamOp::Put;
  if (!Real && !HasValue && Does != StreamOp::Note)
    Real = simulate(Class, Does);
  for (const auto &[F, Op] : Pending)
    if (Op.Class == &Class && Op.Does == Does && Op.Field == Field && Op.Real == Real)
      return F;
  FunctionType *Signature = typeOf(Does, M.getContext());
  if (HasValue) {
    SmallVector<Type *, 3> Params = {Signature->getParamType(0),
                                     M.getDataLayout().getIndexType(M.getContext(), 0)};
    Type *Carried = Class.Fields[Field].Carried;
    Params.append(Does == StreamOp::Put, Carried);
    Signature = FunctionType::get(Does == StreamOp::Get ? Carried : Signature->getReturnType(),
                                  Params, false);
  } else if (Does == StreamOp::Open || Does == StreamOp::SetName) {
    Signature = Real->getFunctionType();
  } else if (Does == StreamOp::Simulate) {
    SmallVector<Type *, 3> Params(Signature->params());
    append_range(Params, Real->getFunctionType()->params());
    Signature = FunctionType::get(Signature->getReturnType(), Params, false);
  }
  Function *F =
      Function::Create(Signature, GlobalValue::ExternalLinkage, "rm_struct.stream.pending", M);
  if (Opts.Hardware)
    F->setDoesNotThrow();
  Added.emplace_back(F);
  Pending.insert({F, {&Class, Does, Field, Real}});
  return F;
}

const PendingOp *StreamCalls::pendingAt(const Instruction &I) const {
  const auto *Found =
      isa<CallInst>(I) ? Pending.find(cast<CallInst>(I).getCalledFunction()) : Pending.end();
  return Found == Pending.end() ? nullptr : &Found->second;
}

void StreamCalls::emitSimulated(IRBuilderBase &Builder, StreamClass &Class, Function &Real,
                                Value *Object, ArrayRef<Value *> Arguments) {
  SmallVector<Value *, 3> All = {Object};
  append_range(All, Arguments);
  Builder.CreateCall(pending(Class, StreamOp::Simulate, 0, &Real), All);
}

/// Its body is an `unreachable` until `finishBody`.
Function *StreamCalls::defineSubstitute(Function &Old) {
  Function *New = define(Old.getFunctionType(), "member");
  New->setName(Old.getName() + ".fifo");
  New->setLinkage(GlobalValue::InternalLinkage);
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(Old.getAttributes().removeFnAttributes(M.getContext()));
  return New;
}

/// The real member gets the arguments as they are.
Function *StreamCalls::replaceWhole(StreamClass &Class, Function &Old, StreamOp Does) {
  auto ParametersOf = [](Function *F) {
    return to_vector_of<Value *>(make_pointer_range(F->args()));
  };
  Function *Real = define(
      FunctionType::get(Type::getVoidTy(M.getContext()), Old.getFunctionType()->params(), false),
      "real");
  IRBuilder<> Inside(&Real->front().front());
  finishBody(Inside, callReal(Inside, Old, ParametersOf(Real)));
  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  SmallVector<Value *> Arguments = ParametersOf(New);
  Arguments.front() = emitBarrier(Builder, Class, Arguments.front());
  Builder.CreateCall(pending(Class, Does, 0, Real), Arguments);
  finishBody(Builder, New->getArg(0));
  return New;
}

Function *StreamCalls::replaceTest(StreamClass &Class, Function &Old, Member Kind) {
  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  SmallVector<Value *, 2> Arguments = {emitBarrier(Builder, Class, New->getArg(0))};
  if (Kind == Member::Holds)
    Arguments.push_back(Builder.CreateZExtOrTrunc(New->getArg(1), Builder.getInt64Ty()));
  Function *Op = pending(Class, Kind == Member::Empty  ? StreamOp::Empty
                                : Kind == Member::Full ? StreamOp::Full
                                : Kind == Member::Size ? StreamOp::Size
                                                       : StreamOp::Holds);
  finishBody(Builder,
             Builder.CreateZExtOrTrunc(Builder.CreateCall(Op, Arguments), Old.getReturnType()));
  return New;
}

Function *StreamCalls::defineTransfer(StreamClass &Class, Function &Old, Member Kind,
                                      const std::optional<StreamRegisters> &Registers) {
  Function *Transfer = define(typeOf(StreamOp::Empty, M.getContext()), "transfer");
  IRBuilder<> Builder(&Transfer->front().front());
  SmallVector<Value *, 4> Arguments = {Transfer->getArg(0)};
  if (!Registers)
    Arguments.insert(Arguments.begin() + elementOf(Old)->getArgNo(), Class.Buffer);
  else if (Kind != Member::Read)
    append_range(Arguments, Registers->load(Builder, Class.Buffer));
  // The known classes promise nothing of the variable after a failed read.
  const bool MustKeep = Kind == Member::TryRead && !Class.isKnown();
  const uint64_t Size = Types.of(Class.Element)->Size;
  Value *Unread = Builder.getInt8(0xA5);
  if (MustKeep)
    Builder.CreateMemSet(Class.Buffer, Unread, Size, Class.Buffer->getAlign());
  Value *Result = callReal(Builder, Old, Arguments);
  if (MustKeep)
    emitIf(Builder, Builder.CreateIsNull(Result), [&] {
      emitLoop(Builder, Builder.getInt64(Size), [&](Value *Index) {
        Value *Byte =
            Builder.CreateLoad(Unread->getType(), Builder.CreatePtrAdd(Class.Buffer, Index));
        emitIf(Builder, Builder.CreateICmpNE(Byte, Unread), [&] {
          emitStop(Builder,
                   "'" + demangle(Old.getName()) +
                       "' has failed but changed its argument, which an empty FIFO cannot do",
                   "stream-refused");
        });
      });
    });
  if (Registers && Kind == Member::Read)
    Registers->store(Builder, Result, Class.Buffer);
  finishBody(Builder, Kind == Member::TryRead || Kind == Member::TryWrite
                          ? Builder.CreateIsNotNull(Result)
                          : Builder.getTrue());
  return Transfer;
}

void StreamCalls::emitChoice(IRBuilderBase &Builder, StreamClass &Class, Function &Transfer,
                             Value *Object) {
  Function *Choose = define(FunctionType::get(Builder.getVoidTy(), false), "choose");
  IRBuilder<> Inside(&Choose->front().front());
  Inside.CreateStore(&Transfer, Class.Next);
  finishBody(Inside, nullptr);
  emitSimulated(Builder, Class, *Choose, Object);
}

/// Shows the simulation the element before the kernel asks whether there is room for it.
void StreamCalls::emitOffer(IRBuilderBase &Builder, StreamClass &Class, Value *Object,
                            Value *Element) {
  for (const unsigned Number : seq<unsigned>(Class.Fields.size())) {
    const StreamField &Field = Class.Fields[Number];
    Function *&Offer = Class.Offers[Number];
    if (!Offer) {
      Type *Index = M.getDataLayout().getIndexType(M.getContext(), 0);
      Offer =
          define(FunctionType::get(Builder.getVoidTy(), {Index, Field.Carried}, false), "offer");
      IRBuilder<> Inside(&Offer->front().front());
      Field.store(Inside, Class.Buffer, Field.subscriptsOf(Inside, Offer->getArg(0)),
                  Offer->getArg(1));
      finishBody(Inside, nullptr);
    }
    Field.forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *Beat) {
      emitSimulated(Builder, Class, *Offer, Object, {Beat, Field.load(Builder, Element, Indices)});
    });
  }
}

std::optional<StreamRegisters> StreamCalls::registersOf(const StreamClass &Class, Function &F,
                                                        Member Kind) const {
  Type *Returned = F.getReturnType();
  return StreamRegisters::find(M, Class.Fields, Types.of(Class.Element)->Size,
                               Kind < Member::Write ? ArrayRef(Returned)
                                                    : F.getFunctionType()->params().drop_front());
}

Function *StreamCalls::replaceTransfer(StreamClass &Class, Function &Old, Member Kind) {
  const bool Reads = Kind < Member::Write;
  const bool MayFail = Kind == Member::TryRead || Kind == Member::TryWrite;
  const auto Registers = elementOf(Old) ? std::nullopt : registersOf(Class, Old, Kind);
  assert((Registers || elementOf(Old)) && "the survey has seen each member that the kernel calls");
  Function *Transfer = defineTransfer(Class, Old, Kind, Registers);
  const StreamOp Whole = Reads ? StreamOp::Fetch : StreamOp::Send;
  const bool IsUsual = Class.Usual.try_emplace(Whole, Transfer).second;
  if (Kind == Member::TryRead && !Class.Attempt)
    Class.Attempt = Transfer;
  if (Kind == Member::TryWrite && !Class.WriteAttempt)
    Class.WriteAttempt = Transfer;

  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  Value *Element = elementOf(*New);
  if (Registers)
    Element = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), StreamRegisters::MaxBytes));
  Value *Object = emitBarrier(Builder, Class, New->getArg(thisOf(Old)));
  if (Registers && !Reads)
    Registers->store(Builder, to_vector_of<Value *>(make_pointer_range(drop_begin(New->args()))),
                     Element);
  if (MayFail && !Reads)
    emitOffer(Builder, Class, Object, Element);
  if (MayFail || !IsUsual)
    emitChoice(Builder, Class, *Transfer, Object);
  auto Do = [&](StreamOp Does) { return Builder.CreateCall(pending(Class, Does), Object); };
  auto Move = [&] {
    if (Reads)
      Do(StreamOp::Fetch);
    for (const unsigned Number : seq<unsigned>(Class.Fields.size()))
      Class.Fields[Number].forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *Beat) {
        const StreamField &Field = Class.Fields[Number];
        Function *Op = pending(Class, Reads ? StreamOp::Get : StreamOp::Put, Number);
        if (!Reads && !Opts.KernelOnly)
          Field.checkWidth(Builder, Element, Indices,
                           "field '" + StringRef(Field.Path).ltrim('.') +
                               "' of a port or FIFO of type '" + Class.Source->getName() + "'");
        if (Reads)
          Field.store(Builder, Element, Indices, Builder.CreateCall(Op, {Object, Beat}));
        else
          Builder.CreateCall(Op, {Object, Beat, Field.load(Builder, Element, Indices)});
      });
    if (!Reads)
      Do(StreamOp::Send);
  };
  Value *Result = New->getArg(thisOf(Old));
  if (MayFail)
    emitIf(Builder, Result = Builder.CreateNot(Do(Reads ? StreamOp::Empty : StreamOp::Full)), Move);
  else
    Move();
  if (Reads && Registers)
    Result = Registers->load(Builder, Element).front();
  finishBody(Builder, Result);
  return New;
}

Function *StreamCalls::substitute(CallBase &Call) {
  Function *Old = Call.getCalledFunction();
  const auto [Class, Source] = Members.lookup(Old ? Old->getName() : "");
  if (!Class || !Class->Buffer || !Sealed.contains(Class->Source) || !Class->Members.contains(Old))
    return nullptr;
  const Member Kind = kindOf(*Source);
  // A constructor that is given more than a name does not make an empty FIFO.
  if (Kind == Member::None || (Kind >= Member::Open && !isPlainLifetime(*Old, *Source)))
    return nullptr;
  Function *&New = Substitutes[Old];
  if (New)
    return New;
  if (Kind >= Member::SetName)
    New = replaceWhole(*Class, *Old,
                       Kind == Member::SetName ? StreamOp::SetName
                       : Kind == Member::Open  ? StreamOp::Open
                                               : StreamOp::Close);
  else
    New = isTransfer(Kind) ? replaceTransfer(*Class, *Old, Kind) : replaceTest(*Class, *Old, Kind);
  return New;
}

} // namespace rmstruct
