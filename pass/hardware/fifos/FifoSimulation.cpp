//===- FifoSimulation.cpp - Do what FIFOs do on the real stream -----------===//

#include "hardware/fifos/FifoSimulation.h"

#include "hardware/memories/Indexing.h"
#include "hardware/widths/Wiring.h"
#include "rewrite/Draft.h"
#include "support/Loops.h"
#include "support/Stop.h"
#include "support/Types.h"

using namespace llvm;

namespace rmstruct {

FifoSimulation::FifoSimulation(Kernel &K, StreamCalls &Streams, const SeparateStream &Stream,
                               const FifoLayout &Layout)
    : K(K), Streams(Streams), Stream(Stream), Class(Stream.Class), Layout(Layout),
      Builder(K.M.getContext()) {
  if (!Stream.Names.empty()) {
    auto *First = dyn_cast<Constant>(Stream.Names.front());
    Name = new GlobalVariable(K.M, Builder.getPtrTy(), false, GlobalValue::InternalLinkage,
                              First ? First : Builder.CreateGlobalString("", "", 0, &K.M),
                              "rm_struct.stream.named");
  }
  const Memory &Object = Stream.Object;
  if (Stream.isRealGlobal()) {
    Objects = cast<GlobalVariable>(Object.Storage);
  } else if (!Object.isPort()) {
    Objects = new GlobalVariable(K.M, Object.Type, false, GlobalValue::InternalLinkage,
                                 Constant::getNullValue(Object.Type), Object.Owner + ".object");
    Objects->setAlignment(Object.Storage->getPointerAlignment(K.DL));
  }
}

void FifoSimulation::checkWidth(const StreamField &Field, ArrayRef<Value *> Indices) {
  Field.checkWidth(Builder, Class.Buffer, Indices,
                   "port '" + Stream.Object.Owner + Stream.Held.Path + Field.Path + "'");
}

Value *FifoSimulation::simulateWord(StreamOp Does, Function &F) {
  if (Does == StreamOp::Get)
    Builder.CreateCall(real(StreamOp::Fetch), F.getArg(0));
  AllocaInst *All = K.addSlot(F, Layout.Word);
  Builder.CreateStore(
      Does == StreamOp::Get ? cast<Value>(Constant::getNullValue(Layout.Word)) : F.getArg(1), All);
  for (const unsigned Number : seq<unsigned>(Class.Fields.size()))
    Class.Fields[Number].forEachBeat(Builder, [&](ArrayRef<Value *> Indices, Value *Beat) {
      const StreamField &Field = Class.Fields[Number];
      Value *Before = Builder.CreateLoad(Layout.Word, All);
      if (Does == StreamOp::Get) {
        checkWidth(Field, Indices);
        Builder.CreateStore(
            insertBits(Builder, Before, Layout.positionOf(Builder, Number, Beat),
                       Builder.CreateFreeze(Field.load(Builder, Class.Buffer, Indices))),
            All);
      } else {
        Field.store(
            Builder, Class.Buffer, Indices,
            extractBits(Builder, Before, Layout.positionOf(Builder, Number, Beat), Field.Carried));
      }
    });
  if (Does == StreamOp::Put)
    Builder.CreateCall(real(StreamOp::Send), F.getArg(0));
  return Builder.CreateLoad(Layout.Word, All);
}

/// How often the function that is being built has been called before, modulo \p Count.
Value *FifoSimulation::emitTurn(uint64_t Count) {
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
void FifoSimulation::simulateLifetime(StreamOp Does, Value *Object) {
  emitIf(Builder, Builder.CreateIsNull(emitTurn(Layout.fifosPerStream(0))), [&] {
    if (Does == StreamOp::Open)
      Builder.CreateMemSet(Object, Builder.getInt8(0), Stream.Held.size(), MaybeAlign());
    SmallVector<Value *, 2> Given = {Object};
    if (real(Does)->arg_size() > 1)
      Given.push_back(Builder.CreateLoad(Builder.getPtrTy(), Name));
    Builder.CreateCall(real(Does), Given);
  });
}

/// A kernel moves the scalars of an element in order, with no other operation between them.
Value *FifoSimulation::simulateField(StreamOp Does, size_t Lane, Function &F) {
  const StreamField &Field = Class.Fields[Lane];
  Value *Beat = emitTurn(Field.beats());
  auto CallAt = [&](uint64_t Number, StreamOp Whole) {
    emitIf(Builder, Builder.CreateICmpEQ(Beat, ConstantInt::get(Beat->getType(), Number)),
           [&] { Builder.CreateCall(real(Whole), F.getArg(0)); });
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

Constant *FifoSimulation::simulate(StreamOp Does, size_t Lane) {
  const bool IsTest = Does > StreamOp::Put && Does < StreamOp::Open;
  if (!Stream.Real.contains(Does == StreamOp::Get   ? StreamOp::Fetch
                            : Does == StreamOp::Put ? StreamOp::Send
                                                    : Does) ||
      (IsTest && Lane > 0))
    return Constant::getNullValue(Builder.getPtrTy());
  Function *F = Function::Create(fifoFunction(K.M, Does, Layout.carriedBy(Lane))->getFunctionType(),
                                 GlobalValue::InternalLinkage,
                                 "rm_struct.stream." + FifoOpNames[static_cast<size_t>(Does)], K.M);
  Builder.SetInsertPoint(BasicBlock::Create(K.M.getContext(), "entry", F));
  Builder.SetCurrentDebugLocation({});
  Instruction *End = Builder.CreateUnreachable();
  Builder.SetInsertPoint(End);
  // The kernel of `--kernel-only` can be linked with this, and has not asked for it.
  for (const PendingOp &Op : make_second_range(Stream.Ops))
    if (Class.Constructors.contains(Op.Real))
      Builder.CreateCall(Op.Real);
  Value *Result = nullptr;
  if (Does <= StreamOp::Put) {
    Result = Layout.Word ? simulateWord(Does, *F) : simulateField(Does, Lane, *F);
  } else if (Lane == 0 && !IsTest) {
    simulateLifetime(Does, F->getArg(0));
  } else if (Lane == 0) {
    SmallVector<Value *, 2> Arguments(make_pointer_range(F->args()));
    if (Does == StreamOp::Holds)
      Arguments[1] = Builder.CreateUDiv(Arguments[1], Builder.getInt64(Layout.beatsOf(0)));
    Result = Builder.CreateCall(real(Does), Arguments);
    Result = Does == StreamOp::Size ? Builder.CreateMul(Result, Builder.getInt64(Layout.beatsOf(0)))
                                    : Result;
  }
  Builder.CreateRet(F->getReturnType()->isVoidTy() ? nullptr : Result);
  End->eraseFromParent();
  return F;
}

/// Each of `Objects` has \p Spread of the FIFOs, which \p Number counts.
Constant *FifoSimulation::handlesOf(Type *Whole, Constant *Table, uint64_t Spread,
                                    uint64_t &Number) {
  if (!Whole->isArrayTy())
    return ConstantVector::get(
        {cast<Constant>(Builder.CreateConstGEP1_64(Builder.getInt8Ty(), Objects,
                                                   Number++ / Spread * Stream.Held.size())),
         Table});
  SmallVector<Constant *, 8> Rows;
  while (Rows.size() < Whole->getArrayNumElements())
    Rows.push_back(handlesOf(Whole->getArrayElementType(), Table, Spread, Number));
  return ConstantArray::get(cast<ArrayType>(Whole), Rows);
}

void FifoSimulation::connectPort(const Memory &Fifo, Constant *Table) {
  Builder.SetInsertPoint(&K.Outer.call());
  Value *First = K.Outer.caller().outsideOf(*Stream.Object.Port);
  HeldStream InPort = Stream.Held;
  if (Stream.Dimensions.size() > Stream.Held.Dimensions.size())
    InPort.Strides.insert(InPort.Strides.begin(), Stream.Object.Port->ElementBytes);
  emitLoops(Builder, dimensionsOf(Fifo.Type), [&](ArrayRef<Value *> Indices) {
    Value *Handle = elementAt(Builder, Fifo.Type, Fifo.Storage, Indices);
    Builder.CreateStore(InPort.addressIn(Builder, First, Indices), Handle);
    Builder.CreateStore(Table, Builder.CreateConstGEP1_64(Builder.getPtrTy(), Handle, 1));
  });
}

Memory &FifoSimulation::addLane(size_t Lane, Memory Described) {
  SmallVector<Constant *, 8> Entries;
  for (const size_t Op : seq(FifoOpNames.size()))
    Entries.push_back(simulate(static_cast<StreamOp>(Op), Lane));
  Constant *List = ConstantArray::get(ArrayType::get(Builder.getPtrTy(), Entries.size()), Entries);
  auto *Table = new GlobalVariable(K.M, List->getType(), true, GlobalValue::InternalLinkage, List,
                                   Described.name() + ".simulation");
  Described.Is = Objects ? Memory::Role::Own : Memory::Role::Reference;
  if (!Objects) {
    Memory &Fifo = K.Known.add(std::move(Described), nullptr);
    connectPort(Fifo, Table);
    return Fifo;
  }
  // It is defined last, so that the kernel does not seem to reach the real class.
  auto *Handles = new GlobalVariable(K.M, Described.Type, true, GlobalValue::ExternalLinkage,
                                     nullptr, Described.name());
  if (Described.Depth > 0)
    Handles->addAttribute(DepthAttribute, utostr(Described.Depth));
  uint64_t Number = 0;
  K.LocalFifos.emplace_back(Handles,
                            handlesOf(Described.Type, Table, Layout.fifosPerStream(Lane), Number));
  return K.Known.add(std::move(Described), Handles);
}

/// The kernel must not seem to reach the real class, so it calls a declaration for now.
void FifoSimulation::emitHidden(IRBuilderBase &At, Function &Simulation,
                                ArrayRef<Value *> Arguments) {
  if (K.Opts.KernelOnly)
    return;
  Function *&Hidden = Streams.Hidden[&Simulation];
  if (!Hidden) {
    Hidden = Function::Create(Simulation.getFunctionType(), GlobalValue::ExternalLinkage,
                              "rm_struct.stream.hidden", K.M);
    setFifoEffects(*Hidden);
  }
  At.CreateCall(Hidden, Arguments);
}

void FifoSimulation::emitName(IRBuilderBase &At, Value *Given) {
  if (Stream.Names.size() == 1 && isa<Constant>(Given))
    return;
  Function *F = Streams.define(typeOf(StreamOp::Open, K.M.getContext()), "name");
  IRBuilder<> Inside(&F->front().front());
  Inside.CreateStore(F->getArg(0), Name);
  finishBody(Inside, nullptr);
  emitHidden(At, *F, Given);
}

Function &FifoSimulation::throughFifo(Function &Naming) {
  Function *F = Streams.define(Naming.getFunctionType(), "name");
  IRBuilder<> Inside(&F->front().front());
  Inside.CreateCall(&Naming, {Inside.CreateLoad(Inside.getPtrTy(), F->getArg(0)), F->getArg(1)});
  finishBody(Inside, nullptr);
  return *F;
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
    if (!F.isDeclaration() || !Name.consume_front(FifoPrefix))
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
    Value *Callee = Entry(Entry(Arguments[0], 2, 1), FifoOpNames.size(),
                          find(FifoOpNames, Name.split('.').first) - FifoOpNames.begin());
    Arguments[0] = Entry(Arguments[0], 2, 0);
    Value *Result = Builder.CreateCall(F.getFunctionType(), Callee, Arguments);
    Builder.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
  }
}

} // namespace rmstruct
