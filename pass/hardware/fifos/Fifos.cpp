//===- Fifos.cpp - Make one FIFO for each field of a stream ---------------===//

#include "hardware/fifos/Fifos.h"

#include "hardware/memories/Indexing.h"
#include "hardware/widths/Aggregation.h"
#include "hardware/widths/Wiring.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/Reach.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr StringLiteral Prefix = "rm_struct.fifo.";
constexpr std::array<StringLiteral, 8> OpNames = {"read", "write", "empty", "full",
                                                  "size", "holds", "open",  "close"};

const MemoryEffects FifoEffects =
    MemoryEffects::inaccessibleMemOnly() | MemoryEffects::argMemOnly(ModRefInfo::Ref);

using Operations = SmallVector<std::pair<CallInst *, PendingOp>, 8>;

/// The function by which a kernel does \p Does on a FIFO of \p Carried.
Function *fifoFunction(Module &M, StreamOp Does, Type *Carried) {
  std::string Name = (Prefix + OpNames[static_cast<size_t>(Does)]).str();
  FunctionType *Signature = typeOf(Does, M.getContext());
  if (Does <= StreamOp::Put) {
    raw_string_ostream(Name) << '.' << *Carried;
    Type *Pointer = Signature->getParamType(0);
    Signature = Does == StreamOp::Get
                    ? FunctionType::get(Carried, Pointer, false)
                    : FunctionType::get(Signature->getReturnType(), {Pointer, Carried}, false);
  }
  auto *F = cast<Function>(M.getOrInsertFunction(Name, Signature).getCallee());
  F->setDoesNotThrow();
  F->setMemoryEffects(FifoEffects);
  return F;
}

/// The stream, or the array of streams, that is all of \p Own; or null.
const HeldStream *streamThatIs(const Memory &Own, StreamCalls &Streams, const DataLayout &DL) {
  const uint64_t Count = Own.Port && Own.Port->IsArray ? Own.Port->Extent : 1;
  for (const HeldStream &Held : Streams.streamsIn(Own.Declared))
    if (8 * Held.Start == Own.Start && !Own.Carried &&
        (8 * Held.bytes() == stripQualifiers(Own.Declared)->getSizeInBits() ||
         (!Own.Passed && Held.bytes() * Count == DL.getTypeAllocSize(Own.Type))))
      return &Held;
  return nullptr;
}

/// If its destructor is virtual, `hls::stream<T, DEPTH>` has a table of its own. That leads to
/// nothing but the destructor of the form without a depth.
bool setsTableOfDepth(const User &U) {
  const auto *Table =
      isa<StoreInst>(U) ? dyn_cast<GlobalVariable>(U.getOperand(0)->stripInBoundsConstantOffsets())
                        : nullptr;
  return Table && Table->getName().starts_with("_ZTVN3hls6streamI");
}

/// The FIFOs of one stream, or of one array of streams.
class Stream {
public:
  Stream(Kernel &K, StreamCalls &Streams, Memory &Object, const HeldStream &Held,
         const Operations &Ops)
      : K(K), Streams(Streams), Object(Object), Held(Held), Ops(Ops), Class(*Streams.classOf(Held)),
        Builder(K.M.getContext()), Size(Held.size()), Dimensions(Held.Dimensions),
        Request(requestFor(K.Opts, Object)) {
    if (Object.Port && (Object.Passed ? Object.Port->Extent > 1 : Object.Port->IsArray))
      Dimensions.insert(Dimensions.begin(), Object.Port->Extent);
  }

  /// Whether the kernel does nothing with the object but these operations.
  bool isSeparate() {
    const auto *Slot = dyn_cast<AllocaInst>(Object.Storage);
    if ((Object.isPort() && !Object.Port) || is_contained(Dimensions, 0) ||
        (Slot && Kernel::isRecursive(*Slot->getFunction())))
      return false;
    // A pointer without an extent may lead to more than its type says.
    const bool MayStep =
        !Dimensions.empty() && (!Object.Passed || Object.Passed->Extent > 1 ||
                                Object.Passed->IsReference || Object.Passed->IsShared);
    for (const auto &[Call, Op] : Ops) {
      const uint64_t Step = bytePlaceOf(Call->getArgOperand(0), K.DL).Bytes.divisor();
      if (Op.Class != &Class || Step % Size != 0 || (Step > 0 && !MayStep))
        return false;
      // The wrapper connects a port's FIFOs to streams that the caller has made, and will destroy.
      if (Object.Port && !Object.Passed &&
          (Op.Does == StreamOp::Open || Op.Does == StreamOp::Close))
        return false;
      if (Op.Real && Op.Does != StreamOp::Simulate &&
          Real.try_emplace(Op.Does, Op.Real).first->second != Op.Real)
        return false;
      if (Op.Does == StreamOp::Open && Call->arg_size() > 1)
        Names.insert(Call->getArgOperand(1));
    }
    const std::vector<Function *> Inside = K.functions();
    SmallVector<User *, 8> Users(Object.Storage->users());
    while (!Users.empty()) {
      User *U = Users.pop_back_val();
      auto *Fill = dyn_cast<MemSetInst>(U);
      if (isa<GEPOperator>(U))
        append_range(Users, U->users());
      // Opening clears the object too.
      else if (Fill && Fill->getValue() == Builder.getInt8(0) && Real.contains(StreamOp::Open) &&
               Object.Is != Memory::Role::Reference && !isRealGlobal())
        Cleared.insert(Fill);
      else if (setsTableOfDepth(*U))
        Cleared.insert(cast<Instruction>(U));
      else if (!is_contained(make_first_range(Ops), U) && isa<Instruction>(U) &&
               is_contained(Inside, cast<Instruction>(U)->getFunction()))
        return false;
    }
    return true;
  }

  Error run() {
    if (Error Failure = layOut())
      return Failure;
    if (!Names.empty())
      Name = new GlobalVariable(K.M, Builder.getPtrTy(), false, GlobalValue::InternalLinkage,
                                isa<Constant>(Names.front())
                                    ? cast<Constant>(Names.front())
                                    : Builder.CreateGlobalString("", "", 0, &K.M),
                                "rm_struct.stream.named");
    makeMemories();
    std::map<Function *, Subscripter> Subscripts;
    for (const auto &[Call, Op] : Ops)
      replace(*Call, Op,
              Subscripts
                  .try_emplace(Call->getFunction(), *Call->getFunction(), K.FlatIndices,
                               K.Opts.AssumeSubscripts)
                  .first->second);
    for (Instruction *I : Cleared)
      I->eraseFromParent();
    if (isRealGlobal()) {
      K.Known.forget(Object);
      return Error::success();
    }
    Object.Storage->replaceUsesWithIf(PoisonValue::get(Object.Storage->getType()),
                                      [](Use &U) { return isa<Instruction>(U.getUser()); });
    K.Known.retire(Object);
    return Error::success();
  }

private:
  bool isRealGlobal() const {
    return Object.Is == Memory::Role::Own && isa<GlobalVariable>(Object.Storage);
  }

  Error layOut() {
    if (!Request)
      return Error::success();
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
    if (Error Failure = Request->layOut(Fields, stripQualifiers(Class.Element)->getSizeInBits())
                            .moveInto(Layout))
      return Request->refuse(K.M, toString(std::move(Failure)));
    Word = Builder.getIntNTy(Layout.Width);
    return Error::success();
  }

  /// How many values of an element pass through one FIFO of \p Lane.
  uint64_t beatsOf(size_t Lane) const {
    return !Word && Class.Fields[Lane].isSerialised() ? Class.Fields[Lane].beats() : 1;
  }

  /// The dimensions in which each stream has FIFOs for \p Lane.
  ArrayRef<uint64_t> spreadOf(size_t Lane) const {
    return Word || Class.Fields[Lane].isSerialised() ? ArrayRef<uint64_t>()
                                                     : Class.Fields[Lane].Dimensions;
  }

  uint64_t fifosPerStream(size_t Lane) const {
    return spreadOf(Lane).empty() ? 1 : Class.Fields[Lane].beats();
  }

  /// A pragma overrides the type.
  uint64_t depthOf(size_t Lane) const {
    uint64_t Depth = Held.Depth;
    for (const Pragma &Written : Object.Directives)
      if (Written.Name == "stream" && Written.covers(Held.Path))
        Depth = Written.number("depth").value_or(Depth);
    return SaturatingMultiply(Depth, beatsOf(Lane));
  }

  Value *positionOf(unsigned Field, Value *Beat) {
    return Builder.CreateAdd(
        Builder.CreateMul(Beat, ConstantInt::get(Beat->getType(), Layout.Places[Field].Step)),
        ConstantInt::get(Beat->getType(), Layout.Ranges[Field].Low));
  }

  void checkWidth(const StreamField &Field, ArrayRef<Value *> Indices) {
    Field.checkWidth(Builder, Class.Buffer, Indices,
                     "port '" + Object.Owner + Held.Path + Field.Path + "'");
  }

  Value *simulateWord(StreamOp Does, Function &F) {
    if (Does == StreamOp::Get)
      Builder.CreateCall(Real[StreamOp::Fetch], F.getArg(0));
    AllocaInst *All = K.addSlot(F, Word);
    Builder.CreateStore(
        Does == StreamOp::Get ? cast<Value>(Constant::getNullValue(Word)) : F.getArg(1), All);
    for (const unsigned Number : seq<unsigned>(Class.Fields.size()))
      Class.Fields[Number].forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *Beat) {
        const StreamField &Field = Class.Fields[Number];
        Value *Before = Builder.CreateLoad(Word, All);
        if (Does == StreamOp::Get)
          checkWidth(Field, Indices);
        if (Does == StreamOp::Get)
          Builder.CreateStore(
              insertBits(Builder, Before, positionOf(Number, Beat),
                         Builder.CreateFreeze(Field.load(Builder, Class.Buffer, Indices))),
              All);
        else
          Field.store(Builder, Class.Buffer, Indices,
                      extractBits(Builder, Before, positionOf(Number, Beat), Field.Carried));
      });
    if (Does == StreamOp::Put)
      Builder.CreateCall(Real[StreamOp::Send], F.getArg(0));
    return Builder.CreateLoad(Word, All);
  }

  /// How often the function that is being built has been called before, modulo \p Count.
  Value *emitTurn(uint64_t Count) {
    Type *Index = K.DL.getIndexType(K.M.getContext(), 0);
    Constant *Zero = ConstantInt::get(Index, 0);
    if (Count == 1)
      return Zero;
    auto *Counter = new GlobalVariable(K.M, Index, false, GlobalValue::InternalLinkage, Zero,
                                       "rm_struct.stream.beat");
    Value *Turn = Builder.CreateLoad(Index, Counter);
    Builder.CreateStore(Builder.CreateURem(Builder.CreateAdd(Turn, ConstantInt::get(Index, 1)),
                                           ConstantInt::get(Index, Count)),
                        Counter);
    return Turn;
  }

  /// The first of the FIFOs of a stream does it for all.
  void simulateLifetime(StreamOp Does, Value *Object) {
    emitIf(Builder, Builder.CreateIsNull(emitTurn(fifosPerStream(0))), [&] {
      if (Does == StreamOp::Open)
        Builder.CreateMemSet(Object, Builder.getInt8(0), Size, MaybeAlign());
      SmallVector<Value *, 2> Given = {Object};
      if (Real[Does]->arg_size() > 1)
        Given.push_back(Builder.CreateLoad(Builder.getPtrTy(), Name));
      Builder.CreateCall(Real[Does], Given);
    });
  }

  /// A kernel moves the scalars of an element in order, with no other operation between them.
  Value *simulateField(StreamOp Does, size_t Lane, Function &F) {
    const StreamField &Field = Class.Fields[Lane];
    Value *Beat = emitTurn(Field.beats());
    auto CallAt = [&](uint64_t Number, StreamOp Whole) {
      emitIf(Builder, Builder.CreateICmpEQ(Beat, ConstantInt::get(Beat->getType(), Number)),
             [&] { Builder.CreateCall(Real[Whole], F.getArg(0)); });
    };
    if (Does == StreamOp::Get) {
      if (Lane == 0)
        CallAt(0, StreamOp::Fetch);
      checkWidth(Field, Field.subscriptsOf(Builder, Beat));
      return Field.load(Builder, Class.Buffer, Field.subscriptsOf(Builder, Beat));
    }
    Field.store(Builder, Class.Buffer, Field.subscriptsOf(Builder, Beat), F.getArg(1));
    if (Lane + 1 == Class.Fields.size())
      CallAt(Field.beats() - 1, StreamOp::Send);
    return nullptr;
  }

  Constant *simulate(StreamOp Does, size_t Lane, Type *Carried) {
    const bool IsTest = Does > StreamOp::Put && Does < StreamOp::Open;
    if (!Real.contains(Does == StreamOp::Get   ? StreamOp::Fetch
                       : Does == StreamOp::Put ? StreamOp::Send
                                               : Does) ||
        (IsTest && Lane > 0))
      return Constant::getNullValue(Builder.getPtrTy());
    Function *F = Function::Create(fifoFunction(K.M, Does, Carried)->getFunctionType(),
                                   GlobalValue::InternalLinkage,
                                   "rm_struct.stream." + OpNames[static_cast<size_t>(Does)], K.M);
    Builder.SetInsertPoint(BasicBlock::Create(K.M.getContext(), "entry", F));
    Builder.SetCurrentDebugLocation({});
    Instruction *End = Builder.CreateUnreachable();
    Builder.SetInsertPoint(End);
    // The kernel of `--kernel-only` can be linked with this, and has not asked for it.
    for (const PendingOp &Op : make_second_range(Ops))
      if (Class.Constructors.contains(Op.Real))
        Builder.CreateCall(Op.Real);
    Value *Result = nullptr;
    if (Does <= StreamOp::Put) {
      Result = Word ? simulateWord(Does, *F) : simulateField(Does, Lane, *F);
    } else if (Lane == 0 && !IsTest) {
      simulateLifetime(Does, F->getArg(0));
    } else if (Lane == 0) {
      SmallVector<Value *, 2> Arguments(make_pointer_range(F->args()));
      if (Does == StreamOp::Holds)
        Arguments[1] = Builder.CreateUDiv(Arguments[1], Builder.getInt64(beatsOf(0)));
      Result = Builder.CreateCall(Real[Does], Arguments);
      Result =
          Does == StreamOp::Size ? Builder.CreateMul(Result, Builder.getInt64(beatsOf(0))) : Result;
    }
    Builder.CreateRet(F->getReturnType()->isVoidTy() ? nullptr : Result);
    End->eraseFromParent();
    return F;
  }

  /// Each stream at \p First has \p Spread of the FIFOs, which \p Number counts.
  Constant *handlesOf(Type *Whole, Constant *First, Constant *Table, uint64_t Spread,
                      uint64_t &Number) {
    if (!Whole->isArrayTy())
      return ConstantVector::get({cast<Constant>(Builder.CreateConstGEP1_64(
                                      Builder.getInt8Ty(), First, Number++ / Spread * Size)),
                                  Table});
    SmallVector<Constant *, 8> Rows;
    while (Rows.size() < Whole->getArrayNumElements())
      Rows.push_back(handlesOf(Whole->getArrayElementType(), First, Table, Spread, Number));
    return ConstantArray::get(cast<ArrayType>(Whole), Rows);
  }

  void connectPort(const Memory &Fifo, Constant *Table) {
    Builder.SetInsertPoint(&K.Outer.call());
    Value *First = K.Outer.caller().outsideOf(*Object.Port);
    HeldStream InPort = Held;
    if (Dimensions.size() > Held.Dimensions.size())
      InPort.Strides.insert(InPort.Strides.begin(), Object.Port->ElementBytes);
    emitLoops(Builder, dimensionsOf(Fifo.Type), [&](ArrayRef<Value *> Indices) {
      Value *Handle = elementAt(Builder, Fifo.Type, Fifo.Storage, Indices);
      Builder.CreateStore(InPort.addressIn(Builder, First, Indices), Handle);
      Builder.CreateStore(Table, Builder.CreateConstGEP1_64(Builder.getPtrTy(), Handle, 1));
    });
  }

  void makeMemories() {
    auto *Objects = isRealGlobal() ? cast<GlobalVariable>(Object.Storage) : nullptr;
    if (!Objects && !Object.isPort()) {
      Objects = new GlobalVariable(K.M, Object.Type, false, GlobalValue::InternalLinkage,
                                   Constant::getNullValue(Object.Type), Object.Owner + ".object");
      Objects->setAlignment(Object.Storage->getPointerAlignment(K.DL));
    }
    for (const size_t Lane : seq(Word ? size_t(1) : Class.Fields.size())) {
      Memory Made = Object;
      Made.Type =
          arrayOf(Dimensions, arrayOf(spreadOf(Lane), FixedVectorType::get(Builder.getPtrTy(), 2)));
      Made.Is = Objects ? Memory::Role::Own : Memory::Role::Reference;
      Made.Code = {Encoding::Kind::Exact, Held.Path + (Word ? "" : Class.Fields[Lane].Path), {}};
      const Encoding &Code = Class.Fields[Lane].Code;
      Made.Code.IsSigned = !Word && (Code.Wires.empty() ? Code.IsSigned : Code.Wires[0].IsSigned);
      Made.Position += Lane;
      Made.Depth = depthOf(Lane);
      Made.Beats = beatsOf(Lane);
      Made.Passed = nullptr;
      Made.Carried = Word ? Word : Class.Fields[Lane].Carried;
      Made.CarriedUse = (Real.contains(StreamOp::Fetch) ? UseRead : 0) |
                        (Real.contains(StreamOp::Send) ? UseWrite : 0) |
                        (Real.empty() ? 0 : UseAddress);
      Made.Fields = Layout.Ranges;
      SmallVector<Constant *, 8> Entries;
      for (const size_t Op : seq(OpNames.size()))
        Entries.push_back(simulate(static_cast<StreamOp>(Op), Lane, Made.Carried));
      Constant *List =
          ConstantArray::get(ArrayType::get(Builder.getPtrTy(), Entries.size()), Entries);
      auto *Table = new GlobalVariable(K.M, List->getType(), true, GlobalValue::InternalLinkage,
                                       List, Made.name() + ".simulation");
      // It is defined last, so that the kernel does not seem to reach the real class.
      auto *Handles = Objects
                          ? new GlobalVariable(K.M, Made.Type, true, GlobalValue::ExternalLinkage,
                                               nullptr, Made.name())
                          : nullptr;
      Memory &Fifo = *Fifos.emplace_back(&K.Known.add(std::move(Made), Handles));
      uint64_t Number = 0;
      if (Handles && Fifo.Depth > 0)
        Handles->addAttribute(DepthAttribute, utostr(Fifo.Depth));
      if (Handles)
        K.LocalFifos.emplace_back(
            Handles, handlesOf(Fifo.Type, Objects, Table, fifosPerStream(Lane), Number));
      else
        connectPort(Fifo, Table);
    }
  }

  /// The kernel must not seem to reach the real class, so it calls a declaration for now.
  void emitHidden(Function &Simulation, ArrayRef<Value *> Arguments) {
    if (K.Opts.KernelOnly)
      return;
    Function *&Hidden = Streams.Hidden[&Simulation];
    if (!Hidden) {
      Hidden = Function::Create(Simulation.getFunctionType(), GlobalValue::ExternalLinkage,
                                "rm_struct.stream.hidden", K.M);
      Hidden->setDoesNotThrow();
      Hidden->setMemoryEffects(FifoEffects);
    }
    Builder.CreateCall(Hidden, Arguments);
  }

  /// Tells the simulation the name of the stream that is opened next, unless all have the same.
  void emitName(Value *Given) {
    if (Names.size() == 1 && isa<Constant>(Given))
      return;
    Function *F = Streams.define(typeOf(StreamOp::Open, K.M.getContext()), "name");
    IRBuilder<> Inside(&F->front().front());
    Inside.CreateStore(F->getArg(0), Name);
    finishBody(Inside, nullptr);
    emitHidden(*F, Given);
  }

  /// \p Naming, with a FIFO in the place of its object.
  Function &throughFifo(Function &Naming) {
    Function *F = Streams.define(Naming.getFunctionType(), "name");
    IRBuilder<> Inside(&F->front().front());
    Inside.CreateCall(&Naming, {Inside.CreateLoad(Inside.getPtrTy(), F->getArg(0)), F->getArg(1)});
    finishBody(Inside, nullptr);
    return *F;
  }

  void replace(CallInst &Call, const PendingOp &Op, Subscripter &Subscripts) {
    Builder.SetInsertPoint(&Call);
    if (Op.Does == StreamOp::Simulate) {
      emitHidden(*Op.Real, to_vector_of<Value *>(drop_begin(Call.args())));
      Call.eraseFromParent();
      return;
    }
    Type *Index = K.DL.getIndexType(K.M.getContext(), 0);
    const LinearSum Bytes = bytePlaceOf(Call.getArgOperand(0), K.DL).Bytes;
    LinearSum Flat = {Bytes.Constant / static_cast<int64_t>(Size), {}};
    for (auto [Term, Factor] : Bytes.Terms)
      Flat.add(Term, Factor / static_cast<int64_t>(Size), Index, false);
    const SmallVector<Value *, 4> Indices = Subscripts.split(Builder, Index, Flat, Dimensions);
    // The subscripts within a stream are those of the scalar number \p Beat.
    auto FifoOf = [&](size_t Lane, Value *Beat) {
      SmallVector<Value *, 4> All = Indices;
      if (!spreadOf(Lane).empty())
        append_range(All, Class.Fields[Lane].subscriptsOf(
                              Builder, Beat ? Beat : ConstantInt::get(Index, 0)));
      return elementAt(Builder, Fifos[Lane]->Type, Fifos[Lane]->Storage, All);
    };
    auto Do = [&](StreamOp Does, size_t Lane, ArrayRef<Value *> Given = {},
                  Value *Beat = nullptr) -> Value * {
      SmallVector<Value *, 2> Arguments = {FifoOf(Lane, Beat)};
      append_range(Arguments, Given);
      return Builder.CreateCall(fifoFunction(K.M, Does, Fifos[Lane]->Carried), Arguments);
    };
    AllocaInst *&All = Words[Call.getFunction()];
    if (Word && !All)
      All = K.addSlot(*Call.getFunction(), Word);
    Value *Result = nullptr;
    if (Op.Does == StreamOp::Get && Word) {
      Result = extractBits(Builder, Builder.CreateLoad(Word, All),
                           positionOf(Op.Field, Call.getArgOperand(1)), Call.getType());
    } else if (Op.Does == StreamOp::Put && Word) {
      Value *Part = Builder.CreateZExt(bitsOf(Builder, Builder.CreateFreeze(Call.getArgOperand(2))),
                                       Builder.getIntNTy(Layout.Places[Op.Field].Room));
      Builder.CreateStore(insertBits(Builder, Builder.CreateLoad(Word, All),
                                     positionOf(Op.Field, Call.getArgOperand(1)), Part),
                          All);
    } else if (Op.Does == StreamOp::Fetch && Word) {
      Builder.CreateStore(Do(StreamOp::Get, 0), All);
    } else if (Op.Does == StreamOp::Send && Word) {
      Do(StreamOp::Put, 0, Builder.CreateLoad(Word, All));
    } else if (Op.Does <= StreamOp::Put) {
      Result = Do(Op.Does, Op.Field, to_vector_of<Value *>(drop_begin(Call.args(), 2)),
                  Call.getArgOperand(1));
    } else if (Op.Does == StreamOp::Holds) {
      Result =
          Do(Op.Does, 0, Builder.CreateMul(Call.getArgOperand(1), Builder.getInt64(beatsOf(0))));
    } else if (Op.Does < StreamOp::Open) {
      Result = Do(Op.Does, 0);
      Result = Op.Does == StreamOp::Size ? Builder.CreateUDiv(Result, Builder.getInt64(beatsOf(0)))
                                         : Result;
    } else if (Op.Does == StreamOp::SetName) {
      emitHidden(throughFifo(*Op.Real), {FifoOf(0, nullptr), Call.getArgOperand(1)});
    } else if (Op.Does <= StreamOp::Close) {
      if (Call.arg_size() > 1)
        emitName(Call.getArgOperand(1));
      for (const size_t Lane : seq(Fifos.size()))
        for (const uint64_t Number : seq(fifosPerStream(Lane)))
          Do(Op.Does, Lane, {}, ConstantInt::get(Index, Number));
    }
    if (!Call.use_empty())
      Call.replaceAllUsesWith(Result);
    Call.eraseFromParent();
  }

  Kernel &K;
  StreamCalls &Streams;
  Memory &Object;
  const HeldStream &Held;
  const Operations &Ops;
  const StreamClass &Class;
  IRBuilder<> Builder;
  const uint64_t Size;
  SmallVector<uint64_t, 2> Dimensions;
  /// What the constructor is given, if anything, and where the simulation has the next of them.
  SmallSetVector<Value *, 2> Names;
  GlobalVariable *Name = nullptr;
  std::map<StreamOp, Function *> Real;
  SmallSetVector<Instruction *, 2> Cleared;
  SmallVector<Memory *, 8> Fifos;
  /// For an aggregate: its type and fields, and in each function the element on its way.
  const std::optional<AggregateRequest> Request;
  Type *Word = nullptr;
  AggregateLayout Layout;
  DenseMap<Function *, AllocaInst *> Words;
};

/// \p Object is null for the operations on streams that are not known.
Error replaceStream(Kernel &K, StreamCalls &Streams, Memory *Object, const Operations &Ops) {
  const HeldStream *Held = Object ? streamThatIs(*Object, Streams, K.DL) : nullptr;
  const StreamClass *Class = Held ? Streams.classOf(*Held) : nullptr;
  if (Class)
    if (Stream Made(K, Streams, *Object, *Held, Ops); Made.isSeparate())
      return Made.run();
  if (Ops.empty() && !K.uses(*Object))
    return Error::success();
  const std::string Subject =
      Object ? "'" + (Held ? Object->Owner + Held->Path : Object->name()) + "'" : "a stream";
  if (Object && Object->Port && !Object->Passed &&
      (!Ops.empty() || (Class && !Class->Called.empty())))
    return createStringError(
        "--hardware cannot apply: " + Subject +
        " is a field of a port, and does not become FIFOs; use it only "
        "through its members, and do not construct it or choose it at run time");
  if (const auto Request = Object ? requestFor(K.Opts, *Object) : std::nullopt)
    if (Error Failure = Request->refuse(K.M, "it does not become FIFOs"))
      return Failure;
  // The class's model of a FIFO is no hardware, and its variables are shared with the bench.
  if (const ReasonText &Text = describe(Reason::OpaqueStream); K.Opts.KernelOnly && !Ops.empty())
    return createStringError("--kernel-only cannot apply: " + Subject + " " + Text.Cause + "; " +
                             Text.Advice);
  K.addObstacle(Reason::OpaqueStream, Subject,
                Ops.empty() ? Object->Line : K.userLineOf(*Ops.front().first));
  for (const auto &[Call, Op] : Ops)
    callDirectly(*Call, Op);
  return Error::success();
}

} // namespace

Error makeFifos(Kernel &K, StreamCalls &Streams) {
  MapVector<Memory *, Operations> ByObject;
  SmallSetVector<Function *, 2> Offering;
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      if (const PendingOp *Op = Streams.pendingAt(I)) {
        ByObject[K.Known.find(bytePlaceOf(I.getOperand(0), K.DL).Root)].emplace_back(
            cast<CallInst>(&I), *Op);
        if (Op->Does == StreamOp::Simulate && cast<CallInst>(I).arg_size() > 1 &&
            !isa<Constant>(I.getOperand(1)))
          Offering.insert(F);
      }
  // A stream has no operations if it is idle, or if its members have been inlined.
  for (Memory *Own : K.Known.live())
    if (streamThatIs(*Own, Streams, K.DL) && (Own->isPort() || K.uses(*Own)))
      ByObject[Own];
  for (const auto &[Object, Ops] : ByObject)
    if (Error Failure = Object ? replaceStream(K, Streams, Object, Ops) : Error::success())
      return Failure;
  // The kernel may have reached a virtual destructor only through an object that is now gone.
  Operations Unknown = ByObject.lookup(nullptr);
  const SymbolSet Reached = symbolsReachedFrom(*K.Top);
  erase_if(Unknown, [&](const auto &Op) { return !Reached.contains(Op.first->getFunction()); });
  if (Error Failure =
          Unknown.empty() ? Error::success() : replaceStream(K, Streams, nullptr, Unknown))
    return Failure;
  // What was offered to the simulation may have left a loop.
  if (K.Opts.KernelOnly)
    for (Function *F : Offering)
      K.run("adce,loop(loop-deletion),simplifycfg", *F);
  return Error::success();
}

void finishFifos(Kernel &K, StreamCalls &Streams) {
  for (auto [Simulation, Hidden] : Streams.Hidden) {
    Hidden->replaceAllUsesWith(Simulation);
    Hidden->eraseFromParent();
  }
  Streams.callRealObjects();
  if (K.Opts.KernelOnly)
    return;
  for (auto [Handles, Initial] : K.LocalFifos) {
    Handles->setInitializer(Initial);
    Handles->setLinkage(GlobalValue::InternalLinkage);
  }
  for (Function &F : K.M) {
    StringRef Name = F.getName();
    if (!F.isDeclaration() || !Name.consume_front(Prefix))
      continue;
    F.setAttributes({});
    F.setLinkage(GlobalValue::InternalLinkage);
    IRBuilder<> Builder(BasicBlock::Create(K.M.getContext(), "simulation", &F));
    Type *Pointer = Builder.getPtrTy();
    auto Entry = [&](Value *Table, uint64_t Count, uint64_t Number) {
      return Builder.CreateLoad(Pointer, Builder.CreateConstInBoundsGEP2_64(
                                             ArrayType::get(Pointer, Count), Table, 0, Number));
    };
    SmallVector<Value *, 2> Arguments(make_pointer_range(F.args()));
    Value *Callee = Entry(Entry(Arguments[0], 2, 1), OpNames.size(),
                          find(OpNames, Name.split('.').first) - OpNames.begin());
    Arguments[0] = Entry(Arguments[0], 2, 0);
    Value *Result = Builder.CreateCall(F.getFunctionType(), Callee, Arguments);
    Builder.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
  }
}

} // namespace rmstruct
