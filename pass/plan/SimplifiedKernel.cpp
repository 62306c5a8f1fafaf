//===- SimplifiedKernel.cpp - A copy of a kernel that is only looked at ---===//

#include "plan/SimplifiedKernel.h"

#include "analysis/graph/LoopFacts.h"
#include "prepare/Copies.h"
#include "support/Passes.h"
#include "support/Reach.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Inlining can double the size at each level of calls.
constexpr size_t MaxCopiedInstructions = 100'000;

/// The range of a narrow counter removes the masks that keep it narrow.
constexpr StringLiteral CanonicalLoops =
    "early-cse,instcombine<no-verify-fixpoint>,simplifycfg,correlated-propagation,"
    "instcombine<no-verify-fixpoint>,loop(loop-rotate)";

std::vector<Function *> calleesFirst(Function &Top) {
  CallGraph Calls(*Top.getParent());
  std::vector<Function *> Order;
  for (const CallGraphNode *Node : post_order(Calls[&Top]))
    if (Function *F = Node->getFunction(); F && canClone(*F))
      Order.push_back(F);
  return Order;
}

/// After a loop, what it has moved by a constant becomes a sum. Scalar evolution can then follow
/// that through the loop around it.
void computeExitValues(Function &F) {
  LoopFacts Facts(F);
  ScalarEvolution &Evolution = Facts.Evolution;
  const auto OuterFirst = Facts.Loops.getLoopsInPreorder();
  for (const Loop *L : reverse(OuterFirst)) {
    BasicBlock *Exit = L->getExitBlock();
    if (!Exit || !Exit->getSinglePredecessor() || Exit->isEHPad())
      continue;
    for (PHINode &Left : Exit->phis()) {
      if (!Evolution.isSCEVable(Left.getType()))
        continue;
      const auto *Sum = dyn_cast<SCEVAddExpr>(
          Evolution.getSCEVAtScope(Left.getIncomingValue(0), L->getParentLoop()));
      if (!Sum || Sum->getNumOperands() != 2 || !isa<SCEVConstant>(Sum->getOperand(0)) ||
          !isa<SCEVUnknown>(Sum->getOperand(1)))
        continue;
      Value *Start = cast<SCEVUnknown>(Sum->getOperand(1))->getValue();
      Value *Moved = cast<SCEVConstant>(Sum->getOperand(0))->getValue();
      IRBuilder<> Builder(Exit, Exit->getFirstInsertionPt());
      Left.replaceAllUsesWith(Left.getType()->isPointerTy() ? Builder.CreatePtrAdd(Start, Moved)
                                                            : Builder.CreateAdd(Start, Moved));
    }
    Evolution.forgetTopmostLoop(L);
  }
}

} // namespace

std::unique_ptr<Module> simplifiedCopyOf(Function &Top) {
  const SymbolSet Reached = symbolsReachedFrom(Top);
  ValueToValueMapTy Map;
  std::unique_ptr<Module> Copy = CloneModule(*Top.getParent(), Map, [&](const GlobalValue *Symbol) {
    return Reached.contains(const_cast<GlobalValue *>(Symbol));
  });
  StripDebugInfo(*Copy);
  Function &Simplified = *Copy->getFunction(Top.getName());

  FunctionPasses Passes;
  DenseMap<const Function *, size_t> SizeOfInlinable;
  size_t Copied = 0;
  for (Function *F : calleesFirst(Simplified)) {
    SmallVector<CallBase *, 16> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        const size_t Size = SizeOfInlinable.lookup(Call->getCalledFunction());
        Copied += Size;
        if (Size > 0 && Copied <= MaxCopiedInstructions)
          Calls.push_back(Call);
      }
    for (CallBase *Call : Calls) {
      InlineFunctionInfo Made;
      InlineFunction(*Call, Made);
    }
    if (F->callsFunctionThatReturnsTwice())
      continue;
    Passes.run(Promotion, *F);
    if (isInlineViable(*F).isSuccess())
      SizeOfInlinable[F] = F->getInstructionCount();
  }
  if (SizeOfInlinable.contains(&Simplified)) {
    Passes.run(CanonicalLoops, Simplified);
    computeExitValues(Simplified);
  }
  return Copy;
}

} // namespace rmstruct
