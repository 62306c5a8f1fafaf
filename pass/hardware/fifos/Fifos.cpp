//===- Fifos.cpp - Make one FIFO for each field of a stream ---------------===//

#include "hardware/fifos/Fifos.h"

#include "hardware/fifos/FifoSimulation.h"
#include "hardware/memories/Indexing.h"
#include "hardware/widths/Wiring.h"
#include "support/Reach.h"
#include "support/Types.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Puts FIFOs in the place of one stream, or of one array of streams.
class FifoMaker {
public:
  FifoMaker(Kernel &K, StreamCalls &Streams, const SeparateStream &Stream, const FifoLayout &Layout)
      : K(K), Stream(Stream), Layout(Layout), Simulation(K, Streams, Stream, Layout),
        Builder(K.M.getContext()) {}

  void run() {
    for (const size_t Lane : seq(Layout.lanes()))
      Fifos.push_back(&Simulation.addLane(Lane, describeLane(Lane)));
    std::map<Function *, Subscripter> Subscripts;
    for (const auto &[Call, Op] : Stream.Ops)
      replace(*Call, Op,
              Subscripts
                  .try_emplace(Call->getFunction(), *Call->getFunction(), K.FlatIndices,
                               K.Opts.AssumeSubscripts)
                  .first->second);
    for (Instruction *I : Stream.Needless)
      I->eraseFromParent();
    Memory &Object = Stream.Object;
    if (Stream.isRealGlobal())
      return K.Known.forget(Object);
    Object.Storage->replaceUsesWithIf(PoisonValue::get(Object.Storage->getType()),
                                      [](Use &U) { return isa<Instruction>(U.getUser()); });
    K.Known.retire(Object);
  }

private:
  /// A pragma overrides the type.
  uint64_t depthOf(size_t Lane) const {
    uint64_t Depth = Stream.Held.Depth;
    for (const Pragma &Written : Stream.Object.Directives)
      if (Written.Name == "stream" && Written.covers(Stream.Held.Path))
        Depth = Written.number("depth").value_or(Depth);
    return SaturatingMultiply(Depth, Layout.beatsOf(Lane));
  }

  Memory describeLane(size_t Lane) const {
    Memory Made = Stream.Object;
    Made.Type = arrayOf(Stream.Dimensions,
                        arrayOf(Layout.spreadOf(Lane),
                                FixedVectorType::get(PointerType::get(K.M.getContext(), 0), 2)));
    Made.Code = {Encoding::Kind::Exact,
                 Stream.Held.Path + (Layout.Word ? "" : Layout.Fields[Lane].Path),
                 {}};
    const Encoding &Code = Layout.Fields[Lane].Code;
    Made.Code.IsSigned =
        !Layout.Word && (Code.Wires.empty() ? Code.IsSigned : Code.Wires[0].IsSigned);
    Made.Position += Lane;
    Made.Depth = depthOf(Lane);
    Made.Beats = Layout.beatsOf(Lane);
    Made.Passed = nullptr;
    Made.Carried = Layout.carriedBy(Lane);
    Made.CarriedUse = (Stream.Real.contains(StreamOp::Fetch) ? UseRead : 0) |
                      (Stream.Real.contains(StreamOp::Send) ? UseWrite : 0) |
                      (Stream.Real.empty() ? 0 : UseAddress);
    Made.Fields = Layout.Aggregate.Ranges;
    return Made;
  }

  void replace(CallInst &Call, const PendingOp &Op, Subscripter &Subscripts) {
    Builder.SetInsertPoint(&Call);
    if (Op.Does == StreamOp::Simulate) {
      Simulation.emitHidden(Builder, *Op.Real, to_vector_of<Value *>(drop_begin(Call.args())));
      Call.eraseFromParent();
      return;
    }
    Type *Index = K.DL.getIndexType(K.M.getContext(), 0);
    const LinearSum Bytes = bytePlaceOf(Call.getArgOperand(0), K.DL).Bytes;
    const auto Size = static_cast<int64_t>(Stream.Held.size());
    LinearSum Flat = {Bytes.Constant / Size, {}};
    for (auto [Term, Factor] : Bytes.Terms)
      Flat.add(Term, Factor / Size, Index, false);
    const SmallVector<Value *, 4> Indices =
        Subscripts.split(Builder, Index, Flat, Stream.Dimensions);
    // The subscripts within a stream are those of the scalar number \p Beat.
    auto FifoOf = [&](size_t Lane, Value *Beat) {
      SmallVector<Value *, 4> All = Indices;
      if (!Layout.spreadOf(Lane).empty())
        append_range(All, Layout.Fields[Lane].subscriptsOf(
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
    if (Layout.Word && !All)
      All = K.addSlot(*Call.getFunction(), Layout.Word);
    Value *Result = nullptr;
    if (Op.Does == StreamOp::Get && Layout.Word) {
      Result =
          extractBits(Builder, Builder.CreateLoad(Layout.Word, All),
                      Layout.positionOf(Builder, Op.Field, Call.getArgOperand(1)), Call.getType());
    } else if (Op.Does == StreamOp::Put && Layout.Word) {
      Value *Part = Builder.CreateZExt(bitsOf(Builder, Builder.CreateFreeze(Call.getArgOperand(2))),
                                       Builder.getIntNTy(Layout.Aggregate.Places[Op.Field].Room));
      Builder.CreateStore(insertBits(Builder, Builder.CreateLoad(Layout.Word, All),
                                     Layout.positionOf(Builder, Op.Field, Call.getArgOperand(1)),
                                     Part),
                          All);
    } else if (Op.Does == StreamOp::Fetch && Layout.Word) {
      Builder.CreateStore(Do(StreamOp::Get, 0), All);
    } else if (Op.Does == StreamOp::Send && Layout.Word) {
      Do(StreamOp::Put, 0, Builder.CreateLoad(Layout.Word, All));
    } else if (Op.Does <= StreamOp::Put) {
      Result = Do(Op.Does, Op.Field, to_vector_of<Value *>(drop_begin(Call.args(), 2)),
                  Call.getArgOperand(1));
    } else if (Op.Does == StreamOp::Holds) {
      Result = Do(Op.Does, 0,
                  Builder.CreateMul(Call.getArgOperand(1), Builder.getInt64(Layout.beatsOf(0))));
    } else if (Op.Does < StreamOp::Open) {
      Result = Do(Op.Does, 0);
      Result = Op.Does == StreamOp::Size
                   ? Builder.CreateUDiv(Result, Builder.getInt64(Layout.beatsOf(0)))
                   : Result;
    } else if (Op.Does == StreamOp::SetName) {
      Simulation.emitHidden(Builder, Simulation.throughFifo(*Op.Real),
                            {FifoOf(0, nullptr), Call.getArgOperand(1)});
    } else if (Op.Does <= StreamOp::Close) {
      if (Call.arg_size() > 1)
        Simulation.emitName(Builder, Call.getArgOperand(1));
      for (const size_t Lane : seq(Fifos.size()))
        for (const uint64_t Number : seq(Layout.fifosPerStream(Lane)))
          Do(Op.Does, Lane, {}, ConstantInt::get(Index, Number));
    }
    if (!Call.use_empty())
      Call.replaceAllUsesWith(Result);
    Call.eraseFromParent();
  }

  Kernel &K;
  const SeparateStream &Stream;
  const FifoLayout &Layout;
  FifoSimulation Simulation;
  IRBuilder<> Builder;
  /// One for each lane.
  SmallVector<Memory *, 8> Fifos;
  /// In each function, the element of an aggregate that is on its way.
  DenseMap<Function *, AllocaInst *> Words;
};

/// \p Object is null for the operations on streams that are not known.
Error replaceStream(Kernel &K, StreamCalls &Streams, Memory *Object, const StreamOperations &Ops) {
  const HeldStream *Held = Object ? streamThatIs(*Object, Streams, K.DL) : nullptr;
  const StreamClass *Class = Held ? Streams.classOf(*Held) : nullptr;
  if (const auto Stream = Class ? asSeparateStream(K, *Object, *Held, *Class, Ops) : std::nullopt) {
    Expected<FifoLayout> Layout = layOutFifos(K, *Stream);
    if (Layout)
      FifoMaker(K, Streams, *Stream, *Layout).run();
    return Layout.takeError();
  }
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
  MapVector<Memory *, StreamOperations> ByObject;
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
  StreamOperations Unknown = ByObject.lookup(nullptr);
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

} // namespace rmstruct
