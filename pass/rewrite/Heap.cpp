//===- Heap.cpp - One allocation for each field ---------------------------===//
//
// The pieces are allocated all or not at all. `realloc` therefore cannot grow
// them in place: it allocates, copies and frees, and needs the old length. An
// array that can reach it keeps its old size in front of its first piece.
//
//===----------------------------------------------------------------------===//

#include "objects/Library.h"
#include "rewrite/Rewriter.h"

#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

using Kind = HeapCall::Kind;

/// Keeps the first piece as aligned as the allocator made it.
constexpr int64_t HeaderBytes = 16;

bool throwsOnFailure(const CallBase &Call) {
  return heapCallOf(Call).Does == Kind::New && Call.arg_size() == 1;
}

/// The function without a size parameter that frees what \p Call allocates or frees.
FunctionCallee deallocatorOf(CallBase &Call) {
  const StringRef Name = Call.getCalledFunction()->getName();
  const bool IsArray = Name.starts_with("_Zna") || Name.starts_with("_Zda");
  LLVMContext &Context = Call.getContext();
  return Call.getModule()->getOrInsertFunction(
      !Name.starts_with("_Z") ? "free" : (IsArray ? "_ZdaPv" : "_ZdlPv"), Type::getVoidTy(Context),
      PointerType::get(Context, 0));
}

Value *allocateBytes(IRBuilderBase &Builder, CallBase &Old, Value *Bytes) {
  Module &M = *Old.getModule();
  Type *Size = Bytes->getType();
  Type *Pointer = Old.getType();
  switch (heapCallOf(Old).Does) {
  case Kind::Calloc:
    return Builder.CreateCall(Old.getCalledFunction(), {ConstantInt::get(Size, 1), Bytes});
  case Kind::New: {
    const std::string Name =
        Old.getCalledFunction()->getName().take_front(5).str() + "RKSt9nothrow_t";
    return Builder.CreateCall(M.getOrInsertFunction(Name, Pointer, Size, Pointer),
                              {Bytes, M.getOrInsertGlobal("_ZSt7nothrow", Builder.getInt8Ty())});
  }
  default:
    return Builder.CreateCall(M.getOrInsertFunction("malloc", Pointer, Size), Bytes);
  }
}

} // namespace

void Rewriter::release(FunctionCallee Free, Values Pieces, bool IsCounted) {
  if (IsCounted)
    Pieces.front() =
        Builder.CreateSelect(Builder.CreateIsNull(Pieces.front()), Pieces.front(),
                             Builder.CreatePtrAdd(Pieces.front(), Cut.evaluate(-HeaderBytes)));
  for (Value *Piece : Pieces)
    Builder.CreateCall(Free, Piece);
}

/// All pieces are null if one could not be had. \p Count becomes the number of elements.
Values Rewriter::allocate(CallBase &Old, const View &V, bool IsCounted, Value *&Count) {
  const HeapCall Heap = heapCallOf(Old);
  auto Product = [&](Value *Left, Value *Right) -> Value * {
    if (isa<ConstantInt>(Left) && isa<ConstantInt>(Right))
      return Builder.getInt(
          cast<ConstantInt>(Left)->getValue().umul_sat(cast<ConstantInt>(Right)->getValue()));
    return Builder.CreateIntrinsic(Intrinsic::umul_fix_sat, IndexType,
                                   {Left, Right, Builder.getInt32(0)});
  };
  Value *Element = Cut.evaluate(V.Record->Size);
  Count = Old.getArgOperand(Heap.releases() ? 1 : 0);
  if (Heap.Does != Kind::Calloc || Old.getArgOperand(1) != Element) {
    Value *Bytes = Heap.Does == Kind::Calloc ? Product(Count, Old.getArgOperand(1)) : Count;
    Value *HasRest = Builder.CreateIsNotNull(Builder.CreateURem(Bytes, Element));
    Count = Builder.CreateAdd(Builder.CreateUDiv(Bytes, Element),
                              Builder.CreateZExt(HasRest, IndexType));
  }

  Values Pieces;
  Value *Failed = nullptr;
  for (const Lane &Part : V.Lanes) {
    Value *Bytes =
        Product(Count, Cut.evaluate(static_cast<int64_t>(DL.getTypeAllocSize(Part.Pointee))));
    if (IsCounted && Pieces.empty())
      Bytes = Builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, Bytes, Cut.evaluate(HeaderBytes));
    Pieces.push_back(allocateBytes(Builder, Old, Bytes));
    namePiece(Pieces.back(), P.Vars.find(&Old)->Name + Part.Path, *Old.getFunction());
    Value *IsNull = Builder.CreateIsNull(Pieces.back());
    Failed = Failed ? Builder.CreateOr(Failed, IsNull) : IsNull;
  }
  emitIf(Builder, Failed, [&] { release(deallocatorOf(Old), Pieces, false); });
  if (IsCounted) {
    emitIf(Builder, Builder.CreateNot(Failed),
           [&] { Builder.CreateStore(Builder.CreateMul(Count, Element), Pieces.front()); });
    Pieces.front() = Builder.CreatePtrAdd(Pieces.front(), Cut.evaluate(HeaderBytes));
  }
  for (Value *&Piece : Pieces)
    Piece = Builder.CreateSelect(Failed, Constant::getNullValue(Piece->getType()), Piece);
  return Pieces;
}

void Rewriter::rewriteAllocation(const Object &Own) {
  auto &Old = *cast<CallBase>(Own.Var->Storage);
  const View &V = R.viewOf(Own);
  if (!V.isTuple() || heapCallOf(Old).releases())
    return;
  Builder.SetInsertPoint(&Old);
  Value *Count = nullptr;
  const Values Pieces = allocate(Old, V, Counted.isEquivalent(&Own, nullptr), Count);
  define(&Old, V, Pieces);
  if (!throwsOnFailure(Old)) {
    Dead.insert(&Old);
    return;
  }
  // The old call stays, for the path that failed, and asks for more than there can be.
  Value *Failed = Builder.CreateIsNull(Pieces.front());
  BasicBlock *Head = Old.getParent();
  BasicBlock *Throwing = Head->splitBasicBlock(&Old, "new.failed");
  auto *Invoke = dyn_cast<InvokeInst>(&Old);
  BasicBlock *Done =
      Invoke ? Invoke->getNormalDest() : Throwing->splitBasicBlock(Old.getNextNode(), "new.done");
  ReplaceInstWithInst(Head->getTerminator(), BranchInst::Create(Throwing, Done, Failed));
  Old.setArgOperand(0, Constant::getAllOnesValue(IndexType));
  Old.setAttributes({});
  Old.addFnAttr(Attribute::NoBuiltin);
  replace(&Old, PoisonValue::get(Old.getType()));
}

void Rewriter::rewriteReallocation(CallBase &Old, const View &V) {
  const Values Before = valuesOf(Old.getArgOperandUse(0));
  Value *Count = nullptr;
  Values After = allocate(Old, V, true, Count);
  Value *HadArray = Builder.CreateIsNotNull(Before.front());
  emitIf(Builder, Builder.CreateAnd(HadArray, Builder.CreateIsNotNull(After.front())), [&] {
    Value *Header = Builder.CreatePtrAdd(Before.front(), Cut.evaluate(-HeaderBytes));
    Value *Kept = Builder.CreateBinaryIntrinsic(
        Intrinsic::umin, Count,
        Builder.CreateUDiv(Builder.CreateLoad(IndexType, Header), Cut.evaluate(V.Record->Size)));
    for (auto [Part, To, From] : zip_equal(V.Lanes, After, Before))
      Builder.CreateMemCpy(To, {}, From, {},
                           Builder.CreateMul(Kept, Cut.evaluate(static_cast<int64_t>(
                                                       DL.getTypeAllocSize(Part.Pointee)))));
    release(deallocatorOf(Old), Before, true);
  });
  // Like the GNU C library, free the array and yield null when asked for no bytes.
  Value *IsFreed = Builder.CreateAnd(HadArray, Builder.CreateIsNull(Count));
  emitIf(Builder, IsFreed, [&] { release(deallocatorOf(Old), After, true); });
  for (Value *&Piece : After)
    Piece = Builder.CreateSelect(IsFreed, Constant::getNullValue(Piece->getType()), Piece);
  define(&Old, V, After);
  Dead.insert(&Old);
}

void Rewriter::findCountedArrays() {
  for (const Access &A : P.Graph.Accesses) {
    if (A.Does != Access::Kind::Release || !R.viewOf(A.Where.Node).isTuple())
      continue;
    ArrayRef<Target> Targets = R.Points[A.Where.Node].Targets;
    const bool Grows = heapCallOf(*cast<CallBase>(A.At)).allocates();
    for (const Target &T : Targets)
      Counted.unionSets(T.In, Grows ? nullptr : Targets.front().In);
  }
}

void Rewriter::rewriteRelease(const Access &A) {
  const View &V = R.viewOf(A.Where.Node);
  if (!V.isTuple())
    return;
  auto &Call = *cast<CallBase>(A.At);
  Builder.SetInsertPoint(&Call);
  if (heapCallOf(Call).allocates())
    return rewriteReallocation(Call, V);
  release(deallocatorOf(Call), valuesOf(Call.getArgOperandUse(0)),
          Counted.isEquivalent(R.Points[A.Where.Node].Targets.front().In, nullptr));
  Dead.insert(&Call);
}

} // namespace rmstruct
