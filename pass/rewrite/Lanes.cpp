//===- Lanes.cpp - The values that stand for a pointer --------------------===//

#include "rewrite/Rewriter.h"

#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// No allocator is asked for more.
constexpr Align MaxPieceAlignment = Align::Constant<16>();

Align alignmentAfter(Align Base, const Offset &Moved) {
  return commonAlignment(commonAlignment(Base, Moved.Constant), Moved.stride());
}

} // namespace

Values Merger::finish(ArrayRef<Type *> Types) {
  if (Cases.size() == 1 && Cases.front().first == Builder.GetInsertBlock())
    return Cases.front().second;
  Values Merged;
  for (auto [Index, T] : enumerate(Types)) {
    SSAUpdater Updater;
    Updater.Initialize(T, "field");
    Updater.AddAvailableValue(Head, PoisonValue::get(T));
    for (const auto &[Block, Computed] : Cases)
      Updater.AddAvailableValue(Block, Computed[Index]);
    Merged.push_back(Updater.GetValueAtEndOfBlock(Builder.GetInsertBlock()));
  }
  return Merged;
}

void emitIf(IRBuilderBase &Builder, Value *Condition, function_ref<void()> Body) {
  Instruction *Next = &*Builder.GetInsertPoint();
  Builder.SetInsertPoint(SplitBlockAndInsertIfThen(Condition, Next, false));
  Body();
  Builder.SetInsertPoint(Next);
}

void namePiece(Value *Piece, const Twine &Name, const Function &In) {
  const ValueSymbolTable *Taken = In.getValueSymbolTable();
  Piece->setName(Taken && Taken->lookup(Name.str()) ? Name + ".addr" : Name);
}

SmallVector<Type *, 4> Rewriter::typesOf(const View &V, Type *Pointer) const {
  SmallVector<Type *, 4> Types(V.numValues(), Pointer);
  if (V.isHandle() || (V.isTuple() && V.HasCursor))
    Types.back() = IndexType;
  return Types;
}

ValuesRef Rewriter::valuesOf(Value *Base, const View &V) {
  if (V.Own)
    return piecesOf(*V.Own);
  if (V.isPlain())
    return keep(Base);
  return promise(Base, V);
}

ValuesRef Rewriter::promise(Value *Old, const View &V) {
  if (const auto *Found = Defined.find(Old); Found != Defined.end())
    return Found->second;
  auto [Entry, IsNew] = Promised.try_emplace(Old);
  if (IsNew)
    Entry->second = keep(
        Values(map_range(typesOf(V, Old->getType()), [](Type *T) { return new Argument(T); })));
  return Entry->second;
}

ValuesRef Rewriter::piecesOf(const Object &Own) {
  const Variable &Var = *Own.Var;
  const View &V = R.viewOf(Own);
  if (Var.Home == Variable::Kind::Stack) {
    const auto Found = StackPieces.find(&Own);
    return Found != StackPieces.end()
               ? Found->second
               : keep(Values(V.numValues(), PoisonValue::get(Var.AddressType)));
  }
  if (Var.Home != Variable::Kind::Global)
    return V.isPlain() ? ValuesRef(Var.Storage) : promise(Var.Storage, V);
  const ValuesRef Pieces = V.isPlain() ? ValuesRef(Var.Storage) : GlobalPieces.lookup(&Own);
  if (!cast<GlobalVariable>(Var.Storage)->isThreadLocal() || !Builder.GetInsertBlock())
    return Pieces;
  Values Here;
  for (Value *Piece : Pieces)
    Here.push_back(Builder.CreateThreadLocalAddress(Piece));
  return keep(Here);
}

void Rewriter::define(Value *Old, const View &V, ValuesRef New) {
  if (V.isPlain())
    replace(Old, New.front());
  else
    Defined[Old] = keep(New);
}

void Rewriter::locate(const Address &At, Value *Operand, MaybeAlign Claimed, EmittedCallback Body) {
  const View &V = R.viewOf(At.Node);
  if (V.isPlain()) {
    Align Known = Claimed.valueOrOne();
    if (V.AlignmentLimit)
      Known = std::min(Known, alignmentAfter(*V.AlignmentLimit, totalOf(*At.Steps)));
    return Body({&V, Location(V.space()), Operand, Known});
  }
  const ValuesRef Own = valuesOf(At.Base, V);
  forEachLocation(R, Cut, At, V.isHandle() || V.HasCursor ? Own.back() : nullptr,
                  [&](const ViewedLocation &In) {
                    Body({In.Through, In.At, V.isHandle() ? piecesOf(*In.Through->Own) : Own, {}});
                  });
}

/// Each part of the offset goes to the outermost dimension that it is a multiple of.
Value *Rewriter::addressOf(const EmittedLocation &In, const Span &At, unsigned Sublane) {
  const unsigned Index = In.Through->Cells[At.Leaf].FirstLane + Sublane;
  Value *Address = In.Lanes[Index];
  Type *Stepped = In.Through->Lanes[Index].Pointee;
  Offset Rest = At.Start;
  Values Indices;
  for (Type *T = Stepped; T && !Rest.isZero();
       T = T->isArrayTy() ? T->getArrayElementType() : nullptr) {
    const int64_t Stride = std::max<int64_t>(DL.getTypeAllocSize(T), 1);
    auto [Count, Left] = Rest.split(Stride);
    // `a[i - 1]` is not `i` in the row before.
    Count.Constant = Rest.Constant / Stride;
    Left.Constant = Rest.Constant % Stride;
    Indices.push_back(Cut.evaluate(Count));
    Rest = std::move(Left);
  }
  if (!Indices.empty())
    Address = Builder.CreateGEP(Stepped, Address, Indices);
  return Rest.isZero() ? Address : Builder.CreatePtrAdd(Address, Cut.evaluate(Rest));
}

/// \p Claimed is what the old layout gave these bytes, which holds wherever that is kept.
Align Rewriter::alignmentOf(const EmittedLocation &In, const Span &At, Align Claimed) const {
  const View &V = *In.Through;
  if (V.isPlain())
    return alignmentAfter(In.Known, At.Start);
  const Align OfLeaf = std::min(V.space()->leaves()[At.Leaf].Node->Alignment, MaxPieceAlignment);
  const Align OfPiece =
      std::min(alignmentAfter(OfLeaf, At.Start), V.AlignmentLimit.value_or(OfLeaf));
  return V.IsUniform ? OfPiece : std::min(OfPiece, Claimed);
}

AllocaInst *Rewriter::makeTemporary(Type *T) {
  IRBuilder<> Entry(&*Builder.GetInsertBlock()->getParent()->getEntryBlock().begin());
  Entry.SetCurrentDebugLocation({});
  return Temporaries.emplace_back(Entry.CreateAlloca(T));
}

} // namespace rmstruct
