//===- Wrapper.cpp - Copy the top function's ports in and out -------------===//

#include "rewrite/Rewriter.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// A larger port has its pieces on the heap, so that the caller's stack is safe.
constexpr int64_t MaxBytesOnStack = 256 << 10;

} // namespace

void Rewriter::makePort(const TopPort &Port) {
  const Variable &Var = *P.Vars.find(Port.StandIn);
  const View *Own = P.piecesOf(Var);
  Dead.insert(Port.StandIn);
  if (!Own)
    return replace(Port.StandIn, Port.Outside);

  const uint64_t Extent = Var.IsOpen ? std::max<uint64_t>(Port.Extent, 1) : 1;
  const int64_t Bytes = static_cast<int64_t>(Extent) * Var.Current->Size;
  Function &Wrapper = *Port.Outside->getParent();
  Type *Pointer = Port.Outside->getType();
  Values Pieces;
  for (const Lane &Part : Own->Lanes) {
    Type *Whole = Extent == 1 ? Part.Pointee : ArrayType::get(Part.Pointee, Extent);
    if (Bytes <= MaxBytesOnStack) {
      Builder.SetInsertPoint(Port.StandIn);
      Pieces.push_back(Builder.CreateAlloca(Whole));
    } else {
      Builder.SetInsertPoint(P.Top.Call);
      Pieces.push_back(Builder.CreateCall(M.getOrInsertFunction("malloc", Pointer, IndexType),
                                          ConstantInt::get(IndexType, DL.getTypeAllocSize(Whole))));
      // The old ABI has no way to report a failure.
      Builder.SetInsertPoint(
          SplitBlockAndInsertIfThen(Builder.CreateIsNull(Pieces.back()), P.Top.Call, true));
      Builder.CreateIntrinsic(Builder.getVoidTy(), Intrinsic::trap, {});
    }
    namePiece(Pieces.back(), Var.Name + Part.Path, Wrapper);
  }
  define(Port.StandIn, *Own, Pieces);

  const View &Raw = R.viewOf(RawNode);
  const EmittedLocation Inside = {Own, Own->Where, Pieces, {}};
  Value *const Caller = Port.Outside;
  const EmittedLocation Outside = {&Raw, Raw.Where, Caller, {}};
  Builder.SetInsertPoint(P.Top.Call);
  // A field that is written in some elements only must keep its value in the others.
  Cut.copy(Inside.At, Outside.At, Bytes, false,
           [&](const Span &To, const Span &From, const Offset &Length) {
             if (Own->Cells[To.Leaf].Use & (UseRead | UseWrite))
               copySpan(Inside, To, Outside, From, Length, nullptr);
           });
  Builder.SetInsertPoint(P.Top.Call->getNextNode());
  auto CopyBack = [&](const Span &To, const Span &From, const Offset &Length) {
    if (!(Own->Cells[From.Leaf].Use & UseWrite))
      return;
    if (!Port.IsConstant)
      return copySpan(Outside, To, Inside, From, Length, nullptr);
    // The write may be meant for another port, and this one may be in read-only memory.
    Value *Order = Builder.CreateCall(
        M.getOrInsertFunction("memcmp", Builder.getInt32Ty(), Pointer, Pointer, IndexType),
        {addressOf(Outside, To), addressOf(Inside, From), Cut.evaluate(Length)});
    emitIf(Builder, Builder.CreateFreeze(Builder.CreateIsNotNull(Order)),
           [&] { copySpan(Outside, To, Inside, From, Length, nullptr); });
  };
  if (any_of(Own->Cells, [](const Cell &C) { return C.Use & UseWrite; }))
    Cut.copy(Outside.At, Inside.At, Bytes, false, CopyBack);
  if (Bytes > MaxBytesOnStack)
    for (Value *Piece : Pieces)
      Builder.CreateCall(M.getOrInsertFunction("free", Builder.getVoidTy(), Pointer), Piece);
}

} // namespace rmstruct
