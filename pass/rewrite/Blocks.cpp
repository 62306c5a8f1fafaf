//===- Blocks.cpp - The heap blocks that hold the pieces of an array ------===//

#include "rewrite/Blocks.h"

#include "analysis/objects/Library.h"
#include "rewrite/Draft.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Kind = HeapCall::Kind;

/// Keeps the first piece as aligned as the allocator made it.
constexpr int64_t HeaderBytes = 16;

/// Emits \p Old again with other \p Arguments, and without what it says of their sizes.
CallBase *repeat(IRBuilderBase &Builder, CallBase &Old, ArrayRef<Value *> Arguments) {
  auto *New = cast<CallBase>(Builder.Insert(Old.clone()));
  for (auto [Operand, Argument] : zip(New->args(), Arguments))
    Operand.set(Argument);
  New->setAttributes(
      AttributeList::get(Old.getContext(), Old.getAttributes().getFnAttrs(), {}, {}));
  New->dropUnknownNonDebugMetadata();
  if (auto *Invoke = dyn_cast<InvokeInst>(New)) {
    Builder.SetInsertPoint(Invoke->getNormalDest(), Invoke->getNormalDest()->getFirstInsertionPt());
    Builder.SetCurrentDebugLocation(Old.getDebugLoc());
  }
  return New;
}

} // namespace

Blocks::Blocks(IRBuilderBase &Builder, const View &Pieces, BlockForm Form)
    : Builder(Builder), DL(Builder.GetInsertBlock()->getDataLayout()), V(Pieces), Form(Form),
      ElementSize(V.Record->Size), Order(to_vector(seq<unsigned>(V.Lanes.size()))) {
  if (Form.IsLengthened) {
    const Field &Tail = V.Record->Fields.back();
    FirstElement = Tail.Offset;
    ElementSize = Tail.Type->Size / Tail.Type->leaves().front().pieceType()->getArrayNumElements();
  }
  for (const Lane &Part : V.Lanes)
    Repeated.push_back(!Form.IsLengthened ? Part.Pointee
                       : Part.Leaf >= V.Record->Fields.back().FirstLeaf
                           ? Part.Pointee->getArrayElementType()
                           : nullptr);
  // Each piece then ends at a multiple of the alignment of the next.
  auto AlignmentOf = [&](unsigned Lane) { return DL.getABITypeAlign(V.Lanes[Lane].Pointee); };
  if (Form.IsOneBlock)
    sort(Order, [&](unsigned A, unsigned B) {
      return std::pair(AlignmentOf(B), A) < std::pair(AlignmentOf(A), B);
    });
}

Value *Blocks::constant(int64_t Number) const {
  return ConstantInt::getSigned(DL.getIndexType(Builder.getContext(), 0), Number);
}

/// The header is an array of sizes.
Value *Blocks::step(Value *Pointer, int64_t Bytes) {
  return Builder.CreateGEP(constant(0)->getType(), Pointer,
                           constant(Bytes / static_cast<int64_t>(DL.getIndexSize(0))));
}

/// Sizes saturate, so that a request that is too large stays so.
Value *Blocks::product(Value *Left, Value *Right) {
  if (isa<ConstantInt>(Left) && isa<ConstantInt>(Right))
    return Builder.getInt(
        cast<ConstantInt>(Left)->getValue().umul_sat(cast<ConstantInt>(Right)->getValue()));
  if (Left == constant(1) || Right == constant(1))
    return Left == constant(1) ? Right : Left;
  return Builder.CreateIntrinsic(Intrinsic::umul_fix_sat, Left->getType(),
                                 {Left, Right, Builder.getInt32(0)});
}

Value *Blocks::sum(Value *Left, Value *Right) {
  if (isa<ConstantInt>(Left) && isa<ConstantInt>(Right))
    return Builder.getInt(
        cast<ConstantInt>(Left)->getValue().uadd_sat(cast<ConstantInt>(Right)->getValue()));
  if (Left == constant(0) || Right == constant(0))
    return Left == constant(0) ? Right : Left;
  return Builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, Left, Right);
}

Value *Blocks::requestOf(CallBase &Old) {
  const HeapCall Heap = heapCallOf(Old);
  Value *First = Old.getArgOperand(Heap.releases() ? 1 : 0);
  return Heap.Does == Kind::Calloc ? product(First, Old.getArgOperand(1)) : First;
}

/// How many elements \p Size bytes touch.
Value *Blocks::countOf(Value *Size) {
  Size = sum(Size, constant(Form.Skew));
  if (FirstElement > 0)
    Size = Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, Size, constant(FirstElement));
  Value *Element = constant(ElementSize);
  Value *HasRest = Builder.CreateIsNotNull(Builder.CreateURem(Size, Element));
  return Builder.CreateAdd(Builder.CreateUDiv(Size, Element),
                           Builder.CreateZExt(HasRest, Size->getType()));
}

Value *Blocks::bytesOf(unsigned Lane, Value *Count) {
  Value *Each = constant(static_cast<int64_t>(
      DL.getTypeAllocSize(Repeated[Lane] ? Repeated[Lane] : V.Lanes[Lane].Pointee)));
  return Repeated[Lane] ? product(Count, Each) : Each;
}

/// The one block is no smaller than the program asked for, and as a rule just so large.
Value *Blocks::sizeOfBlock(unsigned Block, Value *Size, Value *Count) {
  Value *Bytes = constant(Form.HasHeader && Block == 0 ? HeaderBytes : 0);
  if (!Form.IsOneBlock)
    // An allocator may answer a request for no bytes with null, though the header has some.
    return sum(Bytes, bytesOf(Block, Form.IsLengthened ? sum(Count, constant(1)) : Count));
  Value *PerElement = constant(0);
  for (unsigned Lane : Order) {
    Value *&Total = Repeated[Lane] ? PerElement : Bytes;
    Total = sum(Total, bytesOf(Lane, constant(1)));
  }
  Bytes = sum(Bytes, product(Count, PerElement));
  return Builder.CreateBinaryIntrinsic(Intrinsic::umax, Bytes, Size);
}

Value *Blocks::callAllocator(CallBase &Old, Value *Bytes) {
  switch (heapCallOf(Old).Does) {
  case Kind::Calloc:
    return repeat(Builder, Old, {constant(1), Bytes});
  case Kind::Realloc:
    return Builder.CreateCall(
        Old.getModule()->getOrInsertFunction("malloc", Old.getType(), Bytes->getType()), Bytes);
  default:
    return repeat(Builder, Old, Bytes);
  }
}

void Blocks::freeBlocks(CallBase &Old, ArrayRef<Value *> Starts) {
  for (Value *Start : Starts)
    Builder.CreateCall(
        Old.getModule()->getOrInsertFunction("free", Builder.getVoidTy(), Start->getType()), Start);
}

Blocks::Pointers Blocks::nullIf(Value *Condition, Pointers Pieces) {
  for (Value *&Piece : Pieces)
    Piece = Builder.CreateSelect(Condition, Constant::getNullValue(Piece->getType()), Piece);
  return Pieces;
}

Blocks::Pointers Blocks::allocate(CallBase &Old) {
  Value *Size = requestOf(Old);
  Value *Count = countOf(Size);
  // The allocator would refuse such a request, though it may grant each piece. So it is asked for
  // the impossible, which sets `errno`, and its answer is not trusted: an optimiser may make it up.
  const int64_t Largest = std::min(Offset::Limit - 1, maxIntN(DL.getIndexSizeInBits(0)));
  Value *IsTooLarge = Builder.CreateICmpUGT(Size, constant(Largest));
  const bool MayBeTooLarge = !Form.IsOneBlock && IsTooLarge != Builder.getFalse();
  Pointers Starts;
  Value *Failed = MayBeTooLarge ? IsTooLarge : nullptr;
  for (unsigned Block : seq<unsigned>(Form.IsOneBlock ? 1 : Order.size())) {
    Value *Bytes = sizeOfBlock(Block, Size, Count);
    if (MayBeTooLarge)
      Bytes = Builder.CreateSelect(IsTooLarge, constant(-1), Bytes);
    Starts.push_back(callAllocator(Old, Bytes));
    Value *IsNull = Builder.CreateIsNull(Starts.back());
    Failed = Failed ? Builder.CreateOr(Failed, IsNull) : IsNull;
  }
  if (!Form.IsOneBlock)
    emitIf(Builder, Failed, [&] { freeBlocks(Old, Starts); });
  if (Form.HasHeader) {
    emitIf(Builder, Builder.CreateNot(Failed), [&] { Builder.CreateStore(Size, Starts.front()); });
    Starts.front() = step(Starts.front(), HeaderBytes);
  }

  Pointers Pieces(Order.size());
  for (auto [Index, Lane] : enumerate(Order)) {
    if (Index < Starts.size()) {
      Pieces[Lane] = Starts[Index];
      continue;
    }
    const unsigned Before = Order[Index - 1];
    Pieces[Lane] = Repeated[Before]
                       ? Builder.CreateGEP(Repeated[Before], Pieces[Before], Count)
                       : Builder.CreateGEP(V.Lanes[Before].Pointee, Pieces[Before], constant(1));
  }
  const bool Throws = heapCallOf(Old).Does == Kind::New && Old.arg_size() == 1;
  return Throws ? Pieces : nullIf(Failed, std::move(Pieces));
}

Blocks::Pointers Blocks::reallocate(CallBase &Old, ArrayRef<Value *> Before) {
  const Pointers After = allocate(Old);
  Value *Size = requestOf(Old);
  Value *HadArray = Builder.CreateIsNotNull(Before.front());
  emitIf(Builder, Builder.CreateAnd(HadArray, Builder.CreateIsNotNull(After.front())), [&] {
    Value *Header = step(Before[Order.front()], -HeaderBytes);
    Value *Kept = countOf(Builder.CreateBinaryIntrinsic(
        Intrinsic::umin, Size, Builder.CreateLoad(Size->getType(), Header)));
    for (unsigned Lane : Order)
      Builder.CreateMemCpy(After[Lane], {}, Before[Lane], {}, bytesOf(Lane, Kept));
    release(Old, Before);
  });
  // Like the GNU C library, free the array and yield null when asked for no bytes.
  Value *IsFreed = Builder.CreateAnd(HadArray, Builder.CreateIsNull(Size));
  emitIf(Builder, IsFreed, [&] { release(Old, After); });
  return nullIf(IsFreed, After);
}

void Blocks::release(CallBase &Old, ArrayRef<Value *> Pieces) {
  Pointers Starts(Form.IsOneBlock ? Pieces.slice(Order.front(), 1) : Pieces);
  if (Form.HasHeader)
    Starts.front() = Builder.CreateSelect(Builder.CreateIsNull(Starts.front()), Starts.front(),
                                          step(Starts.front(), -HeaderBytes));
  if (heapCallOf(Old).Does != Kind::Delete)
    return freeBlocks(Old, Starts);
  if (Old.arg_size() > 1)
    Starts.push_back(sizeOfBlock(0, requestOf(Old), countOf(requestOf(Old))));
  repeat(Builder, Old, Starts);
}

} // namespace rmstruct
