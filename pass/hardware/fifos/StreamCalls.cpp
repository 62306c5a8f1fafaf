//===- StreamCalls.cpp - Replace the members of FIFO classes by operations on fields ===//

#include "hardware/fifos/StreamCalls.h"

#include "hardware/fifos/StreamProofs.h"
#include "layout/SourceParts.h"
#include "prepare/Aggregates.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/PointerUses.h"
#include "support/SourceNames.h"
#include "support/Stop.h"
#include "support/StructAssignments.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral KnownStreams[] = {"hls::stream", "ac_channel"};
constexpr Align BufferAlignment = Align::Constant<64>();

unsigned thisOf(const Function &F) { return F.hasParamAttribute(0, Attribute::StructRet); }

Value *callReal(IRBuilderBase &Builder, Function &Member, ArrayRef<Value *> Arguments) {
  CallInst *Call = Builder.CreateCall(&Member, Arguments);
  Call->setCallingConv(Member.getCallingConv());
  Call->setAttributes(Member.getAttributes().removeFnAttributes(Member.getContext()));
  return Call;
}

/// The address of the element among the parameters of \p Member; null if it travels in registers.
Argument *elementOf(Function &Member) {
  if (thisOf(Member) > 0)
    return Member.getArg(0);
  return Member.arg_size() > 1 && Member.getArg(1)->getType()->isPointerTy() ? Member.getArg(1)
                                                                             : nullptr;
}

/// Whether a member of \p Class moves its element as bytes. An assignment gives padding no value.
bool copiesBytes(const StreamClass &Class) {
  if (Class.isKnown() || Class.Members.empty())
    return false;
  const StructAssignments Assignments(*Class.Members.front().first->getParent());
  bool Found = false;
  for (auto [F, Kind] : Class.Members)
    if (Kind > StreamMember::Read && Kind <= StreamMember::TryWrite && elementOf(*F) &&
        pointeeOf(F->getSubprogram() ? F->getSubprogram()->getType()->getTypeArray()[2] : nullptr))
      forEachPlainUse(*elementOf(*F), [&](Use &U) {
        const auto *Step = dyn_cast<GetElementPtrInst>(U.getUser());
        Found |= Step ? Step->getPointerOperand() == elementOf(*F) &&
                            !Step->hasAllConstantIndices() &&
                            Step->getSourceElementType()->isIntegerTy()
                      : isa<MemTransferInst>(U.getUser()) &&
                            !Assignments.contains(*cast<Instruction>(U.getUser()));
      });
  return Found;
}

} // namespace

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

bool StreamClass::isKnown() const {
  return is_contained(KnownStreams, templateNameOf(*Source, true));
}

bool isStreamClass(const DIType &Type, const Options &Opts) {
  return Opts.Hardware &&
         (is_contained(KnownStreams, templateNameOf(Type, true)) ||
          any_of(Opts.StreamClasses, [&](const std::string &Name) { return hasName(Type, Name); }));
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

Expected<std::unique_ptr<StreamCalls>> StreamCalls::create(Module &M, TypeShapes &Types,
                                                           const Options &Opts) {
  Expected<Encodings> Codes = Encodings::create(M, Opts.WidthClasses);
  if (!Codes)
    return Codes.takeError();
  std::unique_ptr<StreamCalls> Made(new StreamCalls(M, Types, std::move(*Codes), Opts.KernelOnly));
  const std::vector<const DICompositeType *> All = classesOf(M);
  for (const std::string &Name : Opts.StreamClasses)
    if (none_of(All, [&](const DIType *Class) { return hasName(*Class, Name); })) {
      std::vector<std::string> Candidates;
      for (const DICompositeType *Class : All)
        if (const std::string Known = templateNameOf(*Class, true);
            !Known.starts_with("std::") && any_of(Class->getElements(), IsaPred<DISubprogram>))
          Candidates.push_back(Known);
      return noMatch("--stream=" + Name, "class", std::move(Candidates));
    }
  for (const DICompositeType *Class : All) {
    if (!isStreamClass(*Class, Opts))
      continue;
    StreamClass &Own = Made->Classes.emplace_back(StreamClass{Class});
    for (const DINode *Node : Class->getElements())
      if (const auto *Source = dyn_cast_or_null<DISubprogram>(Node);
          Source && !Source->getLinkageName().empty())
        Made->Members[Source->getLinkageName()] = {&Own, Source};
    // Constructors and destructors have several symbols.
    for (const Function &F : M)
      if (F.getSubprogram() && F.getSubprogram()->getScope() == Class)
        Made->Members[F.getName()] = {&Own, F.getSubprogram()};
  }
  for (Function &F : M)
    if (const auto [Class, Source] = Made->Members.lookup(F.getName()); Class)
      Class->Members[&F] = kindOf(*Source);
  return Made;
}

StreamCalls::Member StreamCalls::kindOf(const DISubprogram &Source) {
  const auto Signature = Source.getType()->getTypeArray();
  if (Signature.size() < 2 || !Signature[1] || !Signature[1]->isObjectPointer())
    return Member::None;
  const size_t Arity = Signature.size() - 2;
  const auto *Number = dyn_cast_or_null<DIBasicType>(stripQualifiers(Signature[0]));
  const bool Answers = Number && Number->getEncoding() == dwarf::DW_ATE_boolean;
  const bool IsSilent = !Signature[0] || pointeeOf(Signature[0]) == Source.getScope();
  const StringRef Name = Source.getName();
  if (Name.starts_with("~") || Name == Source.getScope()->getName().split('<').first)
    return Name.starts_with("~") ? Member::Close : Member::Open;
  if (is_contained({"read", "get", "pop", "operator>>", "read_nb", "nb_read"}, Name)) {
    if (Arity == 0)
      return !Signature[0] || pointeeOf(Signature[0]) ? Member::None : Member::Read;
    return Arity > 1 || !pointeeOf(Signature[2]) ? Member::None
           : Answers                             ? Member::TryRead
           : IsSilent                            ? Member::ReadInto
                                                 : Member::None;
  }
  if (is_contained({"write", "put", "push", "operator<<", "write_nb", "nb_write"}, Name))
    return Arity != 1 ? Member::None
           : Answers  ? Member::TryWrite
           : IsSilent ? Member::Write
                      : Member::None;
  if (!Number || Arity != (Name == "available" ? 1 : 0))
    return Member::None;
  return StringSwitch<Member>(Name)
      .Case("empty", Member::Empty)
      .Case("full", Member::Full)
      .Case("size", Member::Size)
      .Case("available", Member::Holds)
      .Default(Member::None);
}

bool StreamCalls::isStream(const DIType *Type, const StreamClass &Class) {
  for (unsigned Depth = 0; Depth < 8 && Type && Type != Class.Source; ++Depth) {
    const auto Bases = dataMembersOf(Type);
    Type = Bases.size() == 1 ? stripQualifiers(Bases.front()->getBaseType()) : nullptr;
  }
  return Type == Class.Source;
}

void StreamCalls::refuse(const StreamClass &Class, const Twine &Cause) {
  if (Refusal.empty())
    Refusal = ("--stream cannot apply to '" + Class.Source->getName() + "': " + Cause).str();
}

bool StreamCalls::prepare(StreamClass &Class) {
  if (Class.Buffer)
    return true;
  const DIType *&Element = Class.Element;
  for (const DINode *Node : Class.Source->getElements()) {
    const auto *Source = dyn_cast_or_null<DISubprogram>(Node);
    const Member Kind = Source ? kindOf(*Source) : Member::None;
    if (Kind == Member::None || Kind > Member::TryWrite)
      continue;
    const DIType *Named = Source->getType()->getTypeArray()[Kind == Member::Read ? 0 : 2];
    const bool IsReference =
        pointeeOf(Named) &&
        (Kind < Member::Write || stripQualifiers(Named)->getTag() != dwarf::DW_TAG_pointer_type);
    Named = IsReference ? pointeeOf(Named) : stripQualifiers(Named);
    if (Element && Element != Named) {
      refuse(Class, "it reads and writes several types");
      return false;
    }
    Element = Named;
  }
  if (Error Failure =
          streamFieldsOf(Element, Types, Codes, copiesBytes(Class)).moveInto(Class.Fields)) {
    const std::string Cause = toString(std::move(Failure));
    refuse(Class, Element ? Cause : "it has no member to read or write with");
    return false;
  }
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()),
                               Types.of(Element)->Size + StreamRegisters::MaxBytes);
  Class.Buffer = new GlobalVariable(M, Bytes, false, GlobalValue::ExternalLinkage,
                                    Constant::getNullValue(Bytes), "rm_struct.stream.element");
  Class.Buffer->setAlignment(BufferAlignment);
  Added.emplace_back(Class.Buffer);
  PointerType *Pointer = PointerType::get(M.getContext(), 0);
  Class.Next = new GlobalVariable(M, Pointer, false, GlobalValue::ExternalLinkage,
                                  ConstantPointerNull::get(Pointer), "rm_struct.stream.next");
  Added.emplace_back(Class.Next);
  return true;
}

Function *StreamCalls::define(FunctionType *Type, const Twine &Name) {
  Function *F = Function::Create(Type, GlobalValue::ExternalLinkage, "rm_struct.stream." + Name, M);
  new UnreachableInst(M.getContext(), BasicBlock::Create(M.getContext(), "entry", F));
  Added.emplace_back(F);
  return F;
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
  } else if (Does == StreamOp::Simulate) {
    SmallVector<Type *, 3> Params(Signature->params());
    append_range(Params, Real->getFunctionType()->params());
    Signature = FunctionType::get(Signature->getReturnType(), Params, false);
  }
  Function *F =
      Function::Create(Signature, GlobalValue::ExternalLinkage, "rm_struct.stream.pending", M);
  F->setDoesNotThrow();
  Added.emplace_back(F);
  Pending.insert({F, {&Class, Does, Field, Real}});
  return F;
}

const PendingOp *StreamCalls::pendingOf(const Function *F) const {
  const auto *Found = Pending.find(const_cast<Function *>(F));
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

/// A constructor may be given a name. One that is given more does not make an empty FIFO.
Function *StreamCalls::replaceLifetime(StreamClass &Class, CallBase &Call, StreamOp Does) {
  Function &Old = *Call.getCalledFunction();
  if (!all_of(drop_begin(Call.args()), [](const Value *Given) {
        return isa<Constant>(Given) && Given->getType()->isPointerTy();
      }))
    return nullptr;
  Function *&Real = Class.Real[Does];
  if (!Real || Does == StreamOp::Open) {
    Real = define(typeOf(Does, M.getContext()), "real");
    IRBuilder<> Builder(&Real->front().front());
    SmallVector<Value *, 2> Arguments(Call.args());
    Arguments.front() = Real->getArg(0);
    if (Does == StreamOp::Open)
      Builder.CreateMemSet(Arguments.front(), Builder.getInt8(0), Class.Source->getSizeInBits() / 8,
                           MaybeAlign());
    finishBody(Builder, callReal(Builder, Old, Arguments));
  }
  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  Builder.CreateCall(pending(Class, Does, 0, Real), New->getArg(0));
  finishBody(Builder, New->getArg(0));
  return New;
}

Function *StreamCalls::replaceTest(StreamClass &Class, Function &Old, Member Kind) {
  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  SmallVector<Value *, 2> Arguments = {New->getArg(0)};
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
    Builder.CreateMemSet(Class.Buffer, Unread, Size, BufferAlignment);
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

Function *StreamCalls::replaceTransfer(StreamClass &Class, Function &Old, Member Kind) {
  const bool Reads = Kind < Member::Write;
  const bool MayFail = Kind == Member::TryRead || Kind == Member::TryWrite;
  std::optional<StreamRegisters> Registers;
  if (!elementOf(Old)) {
    Type *Returned = Old.getReturnType();
    Registers = StreamRegisters::find(M, Class.Fields, Types.of(Class.Element)->Size,
                                      Reads ? ArrayRef(Returned)
                                            : Old.getFunctionType()->params().drop_front());
    if (!Registers) {
      refuse(Class, "it is not known how '" + demangle(Old.getName()) +
                        "' passes an element on this target; pass it by reference");
      return nullptr;
    }
  }
  Function *Transfer = defineTransfer(Class, Old, Kind, Registers);
  const StreamOp Whole = Reads ? StreamOp::Fetch : StreamOp::Send;
  const bool IsUsual = Class.Usual.try_emplace(Whole, Transfer).second;
  if (Kind == Member::TryRead && !Class.Attempt)
    Class.Attempt = Transfer;

  Function *New = defineSubstitute(Old);
  IRBuilder<> Builder(&New->front().front());
  Value *Object = New->getArg(thisOf(Old));
  Value *Element = elementOf(*New);
  if (Registers)
    Element = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), StreamRegisters::MaxBytes));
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
        if (!Reads && !IsKernelOnly)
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
  Value *Result = Object;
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
  if (!Class || !prepare(*Class))
    return nullptr;
  const Member Kind = kindOf(*Source);
  if (Kind == Member::None) {
    refuse(*Class, "'" + demangle(Old->getName()) + "' is none of the operations of a FIFO");
    return nullptr;
  }
  if (Kind == Member::Open || Kind == Member::Close)
    return replaceLifetime(*Class, Call, Kind == Member::Open ? StreamOp::Open : StreamOp::Close);
  Function *&New = Substitutes[Old];
  if (!New)
    New = Kind > Member::TryWrite ? replaceTest(*Class, *Old, Kind)
                                  : replaceTransfer(*Class, *Old, Kind);
  return New;
}

void StreamCalls::prove(StreamClass &Class, Function &Flat) {
  SmallVector<GlobalValue *, 8> Real;
  SmallVector<Function *, 2> Openings;
  for (const PendingOp &Op : make_second_range(Pending)) {
    if (Op.Class != &Class || !Op.Real)
      continue;
    Real.push_back(Op.Real);
    if (Op.Does == StreamOp::Open)
      Openings.push_back(Op.Real);
  }
  if (Real.empty())
    return;
  StreamProofs Proofs(Class, Real, Flat, Types, Codes);
  Error Failure = joinErrors(Proofs.sharesNothing(), Proofs.copiesFields());
  if (!Failure && IsKernelOnly)
    Failure = Proofs.startsEmpty(Openings);
  handleAllErrors(std::move(Failure),
                  [&](const StringError &Cause) { refuse(Class, Cause.getMessage()); });
}

Error StreamCalls::finish(Function &Flat) {
  IRBuilder<> Builder(M.getContext());
  moveToEntry(Builder, &Flat);
  for (Argument &Param : Flat.args()) {
    const DIType *Target =
        Param.getType()->isPointerTy() ? pointerParameterOf(Param).Target : nullptr;
    consumeDimensions(Target);
    for (StreamClass &Class : Classes)
      if (Param.use_empty() && Target == Class.Source && prepare(Class))
        Builder.CreateCall(pending(Class, StreamOp::Note), &Param);
  }
  for (StreamClass &Class : Classes)
    if (Refusal.empty())
      prove(Class, Flat);
  return Refusal.empty() ? Error::success() : createStringError(Refusal);
}

} // namespace rmstruct
