//===- StreamCalls.cpp - Replace the members of FIFO classes by operations on fields ===//

#include "hardware/StreamCalls.h"

#include "layout/SourceParts.h"
#include "prepare/Aggregates.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/SourceNames.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral KnownStreams[] = {"hls::stream", "ac_channel"};
/// No ABI passes more in registers, or rounds a struct up by more.
constexpr uint64_t MaxElementBytes = 64;
constexpr Align BufferAlignment = Align::Constant<64>();

unsigned thisOf(const Function &F) { return F.hasParamAttribute(0, Attribute::StructRet); }

/// A number of whole bytes for an integer that has fewer bits.
Type *inMemory(Type *T, const DataLayout &DL) {
  return T->isIntegerTy() ? IntegerType::get(T->getContext(), DL.getTypeStoreSizeInBits(T)) : T;
}

/// Calls \p Visit with each of \p Registers and its place in the struct at \p Bytes that they
/// carry.
void forEachRegister(IRBuilderBase &Builder, ArrayRef<Type *> Registers, Value *Bytes,
                     function_ref<void(size_t, Type *, Value *)> Visit) {
  const DataLayout &DL = Builder.GetInsertBlock()->getDataLayout();
  uint64_t At = 0;
  for (auto [Number, T] : enumerate(Registers)) {
    At = alignTo(At, DL.getABITypeAlign(T));
    Visit(Number, inMemory(T, DL), Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Bytes, At));
    At += DL.getTypeAllocSize(T);
  }
}

SmallVector<Value *, 2> loadRegisters(IRBuilderBase &Builder, ArrayRef<Type *> Registers,
                                      Value *Bytes) {
  SmallVector<Value *, 2> Loaded;
  forEachRegister(Builder, Registers, Bytes, [&](size_t Number, Type *Stored, Value *Address) {
    Value *Read = Builder.CreateAlignedLoad(Stored, Address, Align(1));
    Loaded.push_back(Stored->isIntegerTy() ? Builder.CreateTrunc(Read, Registers[Number]) : Read);
  });
  return Loaded;
}

void storeRegisters(IRBuilderBase &Builder, ArrayRef<Value *> Registers, Value *Bytes) {
  forEachRegister(Builder, to_vector(map_range(Registers, std::mem_fn(&Value::getType))), Bytes,
                  [&](size_t Number, Type *Stored, Value *Address) {
                    Value *Given = Registers[Number];
                    Builder.CreateAlignedStore(
                        Stored->isIntegerTy() ? Builder.CreateZExt(Given, Stored) : Given, Address,
                        Align(1));
                  });
}

Value *callReal(IRBuilderBase &Builder, Function &Member, ArrayRef<Value *> Arguments) {
  CallInst *Call = Builder.CreateCall(&Member, Arguments);
  Call->setCallingConv(Member.getCallingConv());
  Call->setAttributes(Member.getAttributes().removeFnAttributes(Member.getContext()));
  return Call;
}

/// Hands the element at \p Buffer to \p Member, or takes it from there.
Value *callWithElement(IRBuilderBase &Builder, Function &Member, Value *Object, Value *Buffer) {
  if (thisOf(Member) > 0)
    return callReal(Builder, Member, {Buffer, Object});
  const ArrayRef<Type *> Rest = Member.getFunctionType()->params().drop_front();
  SmallVector<Value *, 4> Arguments = {Object};
  if (!Rest.empty() && Rest.front()->isPointerTy())
    Arguments.push_back(Buffer);
  else
    append_range(Arguments, loadRegisters(Builder, Rest, Buffer));
  Value *Result = callReal(Builder, Member, Arguments);
  if (Rest.empty())
    storeRegisters(Builder, Result, Buffer);
  return Result;
}

/// Makes \p F return \p Result, in the place of the instruction that \p Builder is before.
void finishBody(IRBuilderBase &Builder, Value *Result) {
  Instruction *End = &*Builder.GetInsertPoint();
  Function &F = *End->getFunction();
  Builder.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
  End->eraseFromParent();
  scalariseAggregates(F);
}

} // namespace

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
  std::unique_ptr<StreamCalls> Made(new StreamCalls(M, Types, std::move(*Codes)));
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
  const DIType *Element = nullptr;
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
  if (Error Failure = streamFieldsOf(Element, Types, Codes).moveInto(Class.Fields)) {
    const std::string Cause = toString(std::move(Failure));
    refuse(Class, Element ? Cause : "it has no member to read or write with");
    return false;
  }
  // One more byte says whether the element has been read ahead.
  Type *Bytes = ArrayType::get(Type::getInt8Ty(M.getContext()),
                               Types.of(Element)->Size + MaxElementBytes + 1);
  Class.Buffer = new GlobalVariable(M, Bytes, false, GlobalValue::ExternalLinkage,
                                    Constant::getNullValue(Bytes), "rm_struct.stream.element");
  Class.Buffer->setAlignment(BufferAlignment);
  Added.emplace_back(Class.Buffer);
  return true;
}

Function *StreamCalls::define(FunctionType *Type, const Twine &Name) {
  Function *F = Function::Create(Type, GlobalValue::ExternalLinkage, "rm_struct.stream." + Name, M);
  new UnreachableInst(M.getContext(), BasicBlock::Create(M.getContext(), "entry", F));
  Added.emplace_back(F);
  return F;
}

Function *StreamCalls::realMember(const StreamClass &Class, Member Kind) const {
  for (Function &F : M)
    if (const auto [Owner, Source] = Members.lookup(F.getName());
        Owner == &Class && kindOf(*Source) == Kind)
      return &F;
  return nullptr;
}

/// A template has only the members that the program uses, so some are made of others.
Function *StreamCalls::simulate(StreamClass &Class, StreamOp Does) {
  Function *&Made = Class.Real[Does];
  if (Made)
    return Made;
  Made = define(typeOf(Does, M.getContext()), "real");
  IRBuilder<> Builder(&Made->front().front());
  Value *Object = Made->getArg(0);
  Value *Ahead = Builder.CreateConstGEP1_64(
      Builder.getInt8Ty(), Class.Buffer, Class.Buffer->getValueType()->getArrayNumElements() - 1);
  auto Transfer = [&](ArrayRef<Member> Kinds) {
    const Member *Kind = find_if(Kinds, [&](Member Next) { return realMember(Class, Next); });
    Value *Done = callWithElement(Builder, *realMember(Class, *Kind), Object, Class.Buffer);
    if (Kind == &Kinds.back())
      emitIf(Builder, Builder.CreateIsNull(Done),
             [&] { Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::trap, {}); });
  };
  Value *Result = Builder.getFalse();
  if (Does == StreamOp::Fetch) {
    emitIf(Builder, Builder.CreateIsNull(Builder.CreateLoad(Builder.getInt8Ty(), Ahead)),
           [&] { Transfer({Member::Read, Member::ReadInto, Member::TryRead}); });
    Builder.CreateStore(Builder.getInt8(0), Ahead);
  } else if (Does == StreamOp::Send) {
    Transfer({Member::Write, Member::TryWrite});
  } else if (Function *Test = realMember(Class, Does == StreamOp::Empty  ? Member::Empty
                                                : Does == StreamOp::Full ? Member::Full
                                                : Does == StreamOp::Size ? Member::Size
                                                                         : Member::Holds)) {
    SmallVector<Value *, 2> Arguments = {Object};
    if (Does == StreamOp::Holds)
      Arguments.push_back(Builder.CreateZExtOrTrunc(Made->getArg(1), Test->getArg(1)->getType()));
    Result = callReal(Builder, *Test, Arguments);
    Result = Does == StreamOp::Size ? Builder.CreateZExtOrTrunc(Result, Made->getReturnType())
                                    : Builder.CreateIsNotNull(Result);
  } else if (Does == StreamOp::Empty) {
    // Only a read that must not block asks, and it reads next.
    Result = Builder.CreateIsNull(
        callWithElement(Builder, *realMember(Class, Member::TryRead), Object, Class.Buffer));
    Builder.CreateStore(Builder.CreateZExt(Builder.CreateNot(Result), Builder.getInt8Ty()), Ahead);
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
  Function *New = define(Old.getFunctionType(), "member");
  New->setName(Old.getName() + ".fifo");
  New->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<> Builder(&New->front().front());
  Builder.CreateCall(pending(Class, Does, 0, Real), New->getArg(0));
  finishBody(Builder, New->getArg(0));
  return New;
}

Function *StreamCalls::replaceMember(StreamClass &Class, Function &Old, Member Kind) {
  Function *New = define(Old.getFunctionType(), "member");
  New->setName(Old.getName() + ".fifo");
  New->setLinkage(GlobalValue::InternalLinkage);
  New->setCallingConv(Old.getCallingConv());
  New->setAttributes(Old.getAttributes().removeFnAttributes(M.getContext()));
  IRBuilder<> Builder(&New->front().front());
  const SmallVector<Value *, 4> Params(make_pointer_range(New->args()));
  Value *Object = Params[thisOf(Old)];
  const ArrayRef<Value *> Rest = ArrayRef(Params).drop_front(thisOf(Old) + 1);
  auto Do = [&](StreamOp Does) { return Builder.CreateCall(pending(Class, Does), Object); };
  if (Kind > Member::TryWrite) {
    Value *Answer =
        Kind == Member::Holds
            ? Builder.CreateCall(
                  pending(Class, StreamOp::Holds),
                  {Object, Builder.CreateZExtOrTrunc(Rest.front(), Builder.getInt64Ty())})
            : Do(Kind == Member::Empty  ? StreamOp::Empty
                 : Kind == Member::Full ? StreamOp::Full
                                        : StreamOp::Size);
    finishBody(Builder, Builder.CreateZExtOrTrunc(Answer, Old.getReturnType()));
    return New;
  }

  const bool Reads = Kind < Member::Write;
  Value *Element = thisOf(Old) > 0                                           ? Params.front()
                   : !Rest.empty() && Rest.front()->getType()->isPointerTy() ? Rest.front()
                                                                             : nullptr;
  const bool InRegisters = !Element;
  if (InRegisters) {
    Element = Builder.CreateAlloca(ArrayType::get(Builder.getInt8Ty(), MaxElementBytes));
    storeRegisters(Builder, Rest, Element);
  }
  auto Transfer = [&] {
    if (Reads)
      Do(StreamOp::Fetch);
    for (const unsigned Number : seq<unsigned>(Class.Fields.size()))
      Class.Fields[Number].forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *Beat) {
        const StreamField &Field = Class.Fields[Number];
        Function *Op = pending(Class, Reads ? StreamOp::Get : StreamOp::Put, Number);
        if (Reads)
          Field.store(Builder, Element, Indices, Builder.CreateCall(Op, {Object, Beat}));
        else
          Builder.CreateCall(Op, {Object, Beat, Field.load(Builder, Element, Indices)});
      });
    if (!Reads)
      Do(StreamOp::Send);
  };
  Value *Result = Object;
  if (Kind == Member::TryRead || Kind == Member::TryWrite)
    emitIf(Builder, Result = Builder.CreateNot(Do(Reads ? StreamOp::Empty : StreamOp::Full)),
           Transfer);
  else
    Transfer();
  if (Reads && InRegisters)
    Result = loadRegisters(Builder, Old.getReturnType(), Element).front();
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
  return New = New ? New : replaceMember(*Class, *Old, Kind);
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
  return Refusal.empty() ? Error::success() : createStringError(Refusal);
}

} // namespace rmstruct
