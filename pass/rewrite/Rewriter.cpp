//===- Rewriter.cpp - The values of pointers, and the end of the old code -===//

#include "rewrite/Rewriter.h"

#include "support/LLVMCompat.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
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

Rewriter::Rewriter(Plan &P, Detail Wanted)
    : P(P), R(P.round()), M(P.M), DL(M.getDataLayout()), Builder(M.getContext()),
      IndexType(DL.getIndexType(M.getContext(), 0)), Cut(Builder, IndexType), Wide(Builder, DL) {
  if (Wanted == Detail::Full)
    PiecesMade.emplace();
}

MadePieces Rewriter::run() {
  for (Instruction *I : P.Flagged)
    I->dropPoisonGeneratingFlags();
  updateAttributes();
  for (const Signature &S : P.Signatures)
    if (changes(R, S))
      for (Function *Member : S.Members)
        rewriteFunction(S, *Member);
  splitVariables();
  for (const TopPort &Port : P.Top.Ports)
    makePort(Port);
  rewriteFlows();
  SmallVector<Instruction *, 0> Choices;
  for (NodeId Node : P.Graph.Choices)
    if (!R.viewOf(Node).isPlain())
      Choices.push_back(cast<Instruction>(P.Graph.Nodes[Node].Origin));
  for (Instruction *Choice : Choices)
    rewriteChoice(*Choice);
  for (const Comparison &C : P.Graph.Comparisons)
    rewriteComparison(C);
  for (const Access &A : P.Graph.Accesses)
    rewriteAccess(A);
  rewriteHeap();
  for (const Signature &S : P.Signatures)
    if (changes(R, S))
      rewriteSignature(S);
  // The predecessors of a phi are final only now.
  for (Instruction *Choice : Choices)
    if (auto *Phi = dyn_cast<PHINode>(Choice))
      fillPhi(*Phi);
  finish();
  return std::move(PiecesMade).value_or(MadePieces());
}

SmallVector<Type *, 4> Rewriter::typesOf(const View &V, Type *Pointer) const {
  SmallVector<Type *, 4> Types(V.numValues(), Pointer);
  if (V.isHandle() || (V.isTuple() && V.HasCursor))
    Types.back() = IndexType;
  return Types;
}

Values Rewriter::valuesOf(Value *Base, const View &V) {
  if (V.Own)
    return piecesOf(*V.Own);
  if (V.isPlain())
    return {Base};
  return promise(Base, V);
}

Values Rewriter::promise(Value *Old, const View &V) {
  if (const auto *Found = Defined.find(Old); Found != Defined.end())
    return Found->second;
  auto [Entry, IsNew] = Promised.try_emplace(Old);
  if (IsNew)
    for (Type *T : typesOf(V, Old->getType()))
      Entry->second.push_back(new Argument(T));
  return Entry->second;
}

Values Rewriter::piecesOf(const Object &Own) {
  Value *Storage = Own.Var->Storage;
  const View &V = R.viewOf(Own);
  const Function *Here = Builder.GetInsertBlock() ? Builder.GetInsertBlock()->getParent() : nullptr;
  if (isa<AllocaInst>(Storage) && Own.Var->function() != Here) {
    const auto Passed = PoolsIn.find({Here, &Own});
    return Passed != PoolsIn.end() ? Passed->second
                                   : Values(V.numValues(), PoisonValue::get(Storage->getType()));
  }
  Values Pieces = V.isPlain() ? Values{Storage} : promise(Storage, V);
  if (auto *Global = dyn_cast<GlobalVariable>(Storage); Global && Global->isThreadLocal() && Here)
    for (Value *&Piece : Pieces)
      Piece = Builder.CreateThreadLocalAddress(Piece);
  return Pieces;
}

void Rewriter::define(Value *Old, const View &V, const Values &New) {
  if (V.isPlain())
    replace(Old, New.front());
  else
    Defined[Old] = New;
}

void Rewriter::locate(const Address &At, Value *Operand, MaybeAlign Claimed, LocatedCallback Body) {
  const View &V = R.viewOf(At.Node);
  if (V.isPlain()) {
    Align Known = Claimed.valueOrOne();
    if (V.AlignmentLimit)
      Known = std::min(Known, alignmentAfter(*V.AlignmentLimit, totalOf(*At.Steps)));
    return Body({{&V, Spot(V.space())}, {Operand}, Known});
  }
  const Values Own = valuesOf(At.Base, V);
  forEachPlace(
      R, Cut, At, V.isHandle() || V.HasCursor ? Own.back() : nullptr,
      [&](const Place &In) { Body({In, V.isHandle() ? piecesOf(*In.Through->Own) : Own, {}}); });
}

/// Each part of the offset goes to the outermost dimension that it is a multiple of.
Value *Rewriter::addressOf(const Located &In, const Span &At, unsigned Sublane) {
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
Align Rewriter::alignmentOf(const Located &In, const Span &At, Align Claimed) const {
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

/// Walks the arithmetic on \p Old. If that \p IsGone, so is the arithmetic; if not, it now points
/// into a piece, and a step on the way to an address may be out of its bounds.
void Rewriter::retire(Value *Old, bool IsGone) {
  SmallVector<Value *, 16> Work = {Old};
  while (!Work.empty())
    for (User *U : Work.pop_back_val()->users()) {
      auto *I = dyn_cast<Instruction>(U);
      if (auto *Call = dyn_cast<IntrinsicInst>(U); Call && dropHint(*Call, Dead))
        continue;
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

void Rewriter::finish() {
  for (auto [Node, Facts] : enumerate(P.Graph.Nodes))
    if (Facts.Origin && R.viewOf(Node).isPlain() && R.viewOf(Node).AlignmentLimit &&
        P.Graph.NodeOf.lookup(Facts.Origin) == Node)
      retire(Facts.Origin, false);
  for (Value *Old : make_first_range(Defined))
    retire(Old, true);
  // A definition may itself be a stand-in, as when a pointer is passed straight on.
  for (const auto &[Old, StandIns] : Promised)
    for (auto [StandIn, Actual] : zip_equal(StandIns, Defined.lookup(Old)))
      replace(StandIn, Actual);
  for (auto &[Old, New] : Replacements)
    Old->replaceAllUsesWith(New);
  for (const Values &StandIns : make_second_range(Promised))
    for (Value *StandIn : StandIns)
      StandIn->deleteValue();

  for (Instruction *I : Dead) {
    if (!I->use_empty() || I->isUsedByMetadata())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
    I->eraseFromParent();
  }
  for (GlobalVariable *Old : OldGlobals) {
    Old->replaceAllUsesWith(PoisonValue::get(Old->getType()));
    Old->eraseFromParent();
  }
  DenseMap<Function *, Function *> Successors(NewFunctions.begin(), NewFunctions.end());
  for (Clone &C : P.Clones)
    C = {lookupOr(Successors, C.Original, C.Original), lookupOr(Successors, C.Copy, C.Copy)};
  for (auto [Old, New] : NewFunctions) {
    for (Argument &Param : Old->args())
      Param.replaceAllUsesWith(PoisonValue::get(Param.getType()));
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
  tidyUp(M, Temporaries, Wide, Disposable);
  removeDuplicates(P.Clones);
}

} // namespace rmstruct
