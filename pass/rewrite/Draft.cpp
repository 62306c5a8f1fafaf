//===- Draft.cpp - New code, written beside the old -----------------------===//

#include "rewrite/Draft.h"

#include "rewrite/Annotations.h"
#include "support/LLVMCompat.h"
#include "support/Storage.h"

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

/// Hints about memory describe the old layout. Returns whether \p Call is one.
bool dropHint(IntrinsicInst &Call, SetVector<Instruction *> &Dead) {
  switch (Call.getIntrinsicID()) {
  case Intrinsic::objectsize:
    Call.replaceAllUsesWith(cast<Constant>(Call.getArgOperand(1))->isZeroValue()
                                ? Constant::getAllOnesValue(Call.getType())
                                : Constant::getNullValue(Call.getType()));
    [[fallthrough]];
  case Intrinsic::assume:
  case Intrinsic::prefetch:
  case Intrinsic::invariant_start:
  case Intrinsic::invariant_end:
    return Dead.insert(&Call);
  default:
    return false;
  }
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

Draft::Draft(Plan &P)
    : P(P), R(P.round()), DL(P.M.getDataLayout()), Builder(P.M.getContext()),
      IndexType(DL.getIndexType(P.M.getContext(), 0)), Cut(Builder, IndexType) {}

SmallVector<Type *, 4> Draft::typesOf(const View &V, Type *Pointer) const {
  SmallVector<Type *, 4> Types(V.numValues(), Pointer);
  if (V.isHandle() || (V.isTuple() && V.HasCursor))
    Types.back() = IndexType;
  return Types;
}

ValuesRef Draft::valuesOf(Value *Base, const View &V) {
  if (V.Own)
    return piecesOf(*V.Own);
  if (V.isPlain())
    return keep(Base);
  return promise(Base, V);
}

Values Draft::valuesOf(Use &Operand) const {
  const auto Found = Converted.find(&Operand);
  return Found != Converted.end() ? Values(Found->second) : Values{Operand};
}

ValuesRef Draft::promise(Value *Old, const View &V) {
  if (const auto *Found = Defined.find(Old); Found != Defined.end())
    return Found->second;
  auto [Entry, IsNew] = Promised.try_emplace(Old);
  if (IsNew)
    Entry->second = keep(
        Values(map_range(typesOf(V, Old->getType()), [](Type *T) { return new Argument(T); })));
  return Entry->second;
}

ValuesRef Draft::piecesOf(const Object &Own) {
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

void Draft::define(Value *Old, const View &V, ValuesRef New) {
  if (V.isPlain())
    replace(Old, New.front());
  else
    Defined[Old] = keep(New);
}

void Draft::locate(const Address &At, Value *Operand, MaybeAlign Claimed,
                   function_ref<void(const EmittedLocation &)> Body) {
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
Value *Draft::addressOf(const EmittedLocation &In, const Span &At, unsigned Sublane) {
  assert((In.Through->isPlain() || Sublane < In.Through->Cells[At.Leaf].NumLanes) &&
         "a pointer carries every lane that its users need");
  const unsigned Index = In.Through->Cells[At.Leaf].FirstLane + Sublane;
  Value *Address = In.Lanes[Index];
  Type *Stepped = In.Through->Lanes[Index].Pointee;
  Offset Rest = At.Start;
  Values Indices;
  for (Type *T = Stepped; T && !Rest.isZero();
       T = T->isArrayTy() ? T->getArrayElementType() : nullptr) {
    const int64_t Stride = std::max<int64_t>(DL.getTypeAllocSize(T), 1);
    auto [Count, Left] = Rest.split(Stride);
    const bool IsRow = T->isArrayTy() && T != storedTypeOf(Address);
    if (IsRow && any_of(Left.terms(), std::mem_fn(&Term::IsComputed))) {
      // The form for hardware takes a subscript to be within its row.
      std::tie(Count, Left) = Cut.divide(Rest, Stride);
    } else {
      // `a[i - 1]` is not `i` in the row before.
      Count.Constant = Rest.Constant / Stride;
      Left.Constant = Rest.Constant % Stride;
    }
    Indices.push_back(Cut.evaluate(Count));
    Rest = std::move(Left);
  }
  if (!Indices.empty())
    Address = Builder.CreateGEP(Stepped, Address, Indices);
  return Rest.isZero() ? Address : Builder.CreatePtrAdd(Address, Cut.evaluate(Rest));
}

/// \p Claimed is what the old layout gave these bytes, which holds wherever that is kept.
Align Draft::alignmentOf(const EmittedLocation &In, const Span &At, Align Claimed) {
  const View &V = *In.Through;
  if (V.isPlain())
    return alignmentAfter(In.Known, At.Start);
  const Align OfLeaf = std::min(V.space()->leaves()[At.Leaf].Node->Alignment, MaxPieceAlignment);
  const Align OfPiece =
      std::min(alignmentAfter(OfLeaf, At.Start), V.AlignmentLimit.value_or(OfLeaf));
  return V.IsUniform ? OfPiece : std::min(OfPiece, Claimed);
}

AllocaInst *Draft::makeTemporary(Type *T) {
  IRBuilder<> Entry(&*Builder.GetInsertBlock()->getParent()->getEntryBlock().begin());
  Entry.SetCurrentDebugLocation({});
  return Temporaries.emplace_back(Entry.CreateAlloca(T));
}

/// Walks the arithmetic on \p Old. If that \p IsGone, so is the arithmetic; if not, it now points
/// into a piece, and a step on the way to an address may be out of its bounds.
void Draft::retire(Value *Old, bool IsGone) {
  SmallVector<Value *, 16> Work = {Old};
  while (!Work.empty())
    for (User *U : Work.pop_back_val()->users()) {
      auto *I = dyn_cast<Instruction>(U);
      auto *Call = dyn_cast<IntrinsicInst>(U);
      if (Call && dropHint(*Call, Dead))
        continue;
      if (IsGone && Call && Call->getIntrinsicID() == Intrinsic::var_annotation &&
          Dead.insert(Call))
        for (Value *Piece : Defined.lookup(Old))
          annotateLike(*Call, Piece);
      if (!P.Routes.isArithmetic(U) && !(IsGone && isAddressCast(U)))
        continue;
      Work.push_back(U);
      auto IsStep = [&](User *Next) { return P.Routes.isArithmetic(Next); };
      if (I && IsGone)
        Dead.insert(I);
      else if (I &&
               (I->getOperand(0) != Old || I->getNumOperands() > 2 || any_of(I->users(), IsStep)))
        I->dropPoisonGeneratingFlags();
    }
}

void Draft::removeOldCode() {
  for (Value *Old : make_first_range(Defined))
    retire(Old, true);
  // A definition may itself be a stand-in, as when a pointer is passed straight on.
  for (const auto &[Old, StandIns] : Promised)
    for (auto [StandIn, Actual] : zip_equal(StandIns, Defined.lookup(Old)))
      replace(StandIn, Actual);
  for (auto &[Old, New] : Replacements)
    Old->replaceAllUsesWith(New);
  for (ValuesRef StandIns : make_second_range(Promised))
    for (Value *StandIn : StandIns)
      StandIn->deleteValue();

  [[maybe_unused]] auto IsLiveUse = [&](User *U) {
    auto *By = cast<Instruction>(U);
    return !Dead.contains(By) && (By->mayReadOrWriteMemory() || By->isTerminator());
  };
  assert(all_of(Dead, [&](Instruction *I) { return none_of(I->users(), IsLiveUse); }) &&
         "every use of an address is in the graph, and so has been rewritten");
  for (Instruction *I : Dead) {
    if (!I->use_empty() || I->isUsedByMetadata())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  StackPieces.clear();
  Defined.clear();
  Promised.clear();
  Converted.clear();
  Replacements.clear();
  Dead.clear();
}

} // namespace rmstruct
