//===- StreamPorts.cpp - Pass the streams that are fields of a port -------===//

#include "hardware/fifos/Fifos.h"

#include "analysis/representation/View.h"
#include "support/Stop.h"

using namespace llvm;

namespace rmstruct {

/// The checks take any access of the caller's memory behind a port for an overlap. While \p Real
/// runs, they make an exception of its stream.
static void lendStreamTo(Function &Real, uint64_t Size) {
  IRBuilder<> Builder(&Real.front().front());
  Type *Index = Real.getDataLayout().getIndexType(Real.getContext(), 0);
  emitRuntimeCall(Builder, "lend", {Real.getArg(0), ConstantInt::get(Index, Size)});
  for (BasicBlock &Block : Real)
    if (isa<ReturnInst>(Block.getTerminator())) {
      Builder.SetInsertPoint(Block.getTerminator());
      emitRuntimeCall(Builder, "lend",
                      {Constant::getNullValue(Builder.getPtrTy()), ConstantInt::get(Index, 0)});
    }
}

/// The stream whose members the kernel calls, and that begins in \p Piece; or null.
static const HeldStream *streamIn(const PortPiece &Piece, StreamCalls &Streams) {
  for (const HeldStream &Held : Streams.streamsIn(Piece.Port->Target))
    if (const StreamClass *Class = Streams.classOf(Held);
        Class && !Class->Called.empty() &&
        Held.Start - Piece.Start < static_cast<uint64_t>(Piece.Part->Node->Size))
      return &Held;
  return nullptr;
}

Error connectStreams(Wrapper &Outer, StreamCalls &Streams, const Options &Opts) {
  SmallPtrSet<const StreamClass *, 2> Lent;
  for (PortPiece &Piece : Outer.Pieces) {
    const HeldStream *Held = streamIn(Piece, Streams);
    if (!Held)
      continue;
    const TopPort &Port = *Piece.Port;
    auto Refuse = [&](const Twine &Cause) {
      return createStringError("--top cannot apply: the stream '" + Port.Name + Held->Path + "' " +
                               Cause + "; make it a parameter, or give --pack=" + Port.Name);
    };
    if (Outer.function().getDataLayout().getTypeAllocSize(Piece.Type) !=
        Held->bytes() * (Port.IsArray ? Port.Extent : 1))
      return Refuse("shares its bytes with another field");
    Piece.Use = 0;
    Outer.caller().claim(Port, 0, UseAddress);
    Lent.insert(Streams.classOf(*Held));
    if (Opts.Hardware)
      continue;
    if ((Port.IsArray && Port.Extent > 1) || Held->hasGaps())
      return Refuse("is in an array of structs, which needs --hardware");
    auto *Copy = cast<AllocaInst>(std::exchange(Piece.Storage, nullptr));
    for (Use &U : make_early_inc_range(Copy->uses())) {
      IRBuilder<> Builder(cast<Instruction>(U.getUser()));
      U.set(Held->addressIn(Builder, Outer.caller().outsideOf(Port), {}));
    }
    Copy->eraseFromParent();
  }
  erase_if(Outer.Pieces, [](const PortPiece &Piece) { return !Piece.Storage; });
  for (const PendingOp &Op : make_second_range(Streams.pending()))
    if (Lent.contains(Op.Class) && Op.Real && Op.Does != StreamOp::Simulate)
      lendStreamTo(*Op.Real, Op.Class->Source->getSizeInBits() / 8);
  return Error::success();
}

} // namespace rmstruct
