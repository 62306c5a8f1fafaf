//===- Rewriter.cpp - The order of the work, and the end of the old code --===//

#include "rewrite/Rewriter.h"

#include "rewrite/Annotations.h"
#include "support/LLVMCompat.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rmstruct {
namespace {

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

/// A plain pointer that may now lead into a piece.
bool entersPiece(const View &V) { return V.isPlain() && V.AlignmentLimit; }

} // namespace

Rewriter::Rewriter(Plan &P, Packer &Remains, Detail Wanted)
    : P(P), R(P.round()), Remains(Remains), M(P.M), DL(M.getDataLayout()), Builder(M.getContext()),
      IndexType(DL.getIndexType(M.getContext(), 0)), Cut(Builder, IndexType), Wide(Builder, DL),
      Wrapper(P.Top.Call ? P.Top.Call->getFunction() : nullptr),
      Changes(P.Graph.Interfaces.size()) {
  if (Wanted == Detail::Full)
    PiecesMade.emplace();
}

MadePieces Rewriter::run() {
  for (Instruction *I : P.Flagged)
    I->dropPoisonGeneratingFlags();
  const Buckets Locals = findLocalNodes();
  findChanges();
  findBlockForms();
  splitGlobals();
  for (const Body &Own : P.Graph.Bodies)
    rewriteBody(Own, Locals[Own.Interface]);
  removeOldSymbols();
  return std::move(PiecesMade).value_or(MadePieces());
}

/// By the interface of their function: its variables, and its pointers that enter a piece.
Buckets Rewriter::findLocalNodes() const {
  std::vector<NodeId> Nodes;
  auto NeedsWork = [&](NodeId Node, const Value *Origin) {
    if (const Object *Own = R.Points.objectAt(Node))
      return Own->Var->Home != Variable::Kind::Global;
    return entersPiece(R.viewOf(Node)) && P.Graph.NodeOf.lookup(Origin) == Node;
  };
  for (auto [Node, Facts] : enumerate(P.Graph.Nodes))
    if (Facts.Origin && NeedsWork(Node, Facts.Origin))
      Nodes.push_back(Node);
  return {P.Graph.Interfaces.size(), Nodes, [&](NodeId Node) {
            return P.Graph.InterfaceOf.lookup(functionOf(*P.Graph.Nodes[Node].Origin));
          }};
}

void Rewriter::rewriteBody(const Body &Own, ArrayRef<NodeId> Locals) {
  const FlowGraph &Graph = P.Graph;
  Function *F = Graph.Interfaces[Own.Interface].Owner;
  const bool IsWrapper = F == Wrapper;
  auto ForEachVariable = [&](Variable::Kind Home, auto Rewrite) {
    for (NodeId Node : Locals)
      if (const Object *Local = R.Points.objectAt(Node); Local && Local->Var->Home == Home)
        Rewrite(*Local);
  };

  updateAttributes(Own);
  const Signature *Change = changeOf(Own.Interface);
  if (Change)
    F = rewriteFunction(*Change, *F);
  ForEachVariable(Variable::Kind::Stack, [&](const Object &Local) { splitSlot(Local); });
  if (IsWrapper)
    for (const TopPort &Port : P.Top.Ports)
      makePort(Port);
  rewriteFlows(Graph.flowsOf(Own));
  SmallVector<Instruction *, 8> Choices;
  for (NodeId Node : Graph.choicesOf(Own))
    if (!R.viewOf(Node).isPlain())
      rewriteChoice(*Choices.emplace_back(cast<Instruction>(Graph.Nodes[Node].Origin)));
  for (const Comparison &C : Graph.comparisonsOf(Own))
    rewriteComparison(C);
  for (const Access &A : Graph.accessesOf(Own))
    rewriteAccess(A);
  ForEachVariable(Variable::Kind::Heap, [&](const Object &Local) { rewriteAllocation(Local); });
  for (const Access &A : Graph.accessesOf(Own))
    if (A.Does == Access::Kind::Release)
      rewriteRelease(A);
  for (ReturnInst *Return : Returns)
    rewriteReturn(*Change, *Return);
  for (const CallSite &Call : Graph.callsOf(Own))
    if (const Signature *S = changeOf(Call.Interface))
      rewriteCall(*S, *Call.At);
  // The predecessors of a phi are final only now.
  for (Instruction *Choice : Choices)
    if (auto *Phi = dyn_cast<PHINode>(Choice))
      fillPhi(*Phi);
  joinWhereNeeded(*F);

  for (NodeId Node : Locals)
    if (entersPiece(R.viewOf(Node)))
      retire(Graph.Nodes[Node].Origin, false);
  removeOldCode();
  if (Change)
    for (Argument &Param : Graph.Interfaces[Own.Interface].Owner->args())
      Param.replaceAllUsesWith(PoisonValue::get(Param.getType()));
  tidyUp(*F);
  Remains.packBody(*F);
}

/// Walks the arithmetic on \p Old. If that \p IsGone, so is the arithmetic; if not, it now points
/// into a piece, and a step on the way to an address may be out of its bounds.
void Rewriter::retire(Value *Old, bool IsGone) {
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

void Rewriter::removeOldCode() {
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
  Returns.clear();
}

void Rewriter::tidyUp(Function &F) {
  promoteTemporaries(F, Temporaries);
  Wide.fold();
  removeDeadCode(F);
  for (Value *Piece : DisposableSlots)
    if (Piece)
      removeIfUnused(*Piece);
  Temporaries.clear();
  DisposableSlots.clear();
}

void Rewriter::removeOldSymbols() {
  // Only hints still use the address of a global that was split.
  for (GlobalVariable *Old : OldGlobals)
    retire(Old, true);
  SmallSetVector<Function *, 4> WithHints;
  for (Instruction *I : Dead)
    WithHints.insert(I->getFunction());
  removeOldCode();
  for (Function *F : WithHints)
    removeDeadCode(*F);
  for (GlobalVariable *Old : OldGlobals) {
    Old->replaceAllUsesWith(PoisonValue::get(Old->getType()));
    Old->eraseFromParent();
  }

  for (Clone &C : P.Clones)
    for (Function **F : {&C.Original, &C.Copy})
      *F = lookupOr(Successors, *F, *F);
  for (auto [Old, New] : Successors) {
    Old->replaceAllUsesWith(New);
    Old->eraseFromParent();
  }
  // A piece may be kept only by the initialiser of one that goes; those come later, as a rule.
  for (GlobalVariable *Piece : reverse(DisposableGlobals))
    removeIfUnused(*Piece);
  removeDuplicates(P.Clones);
}

} // namespace rmstruct
