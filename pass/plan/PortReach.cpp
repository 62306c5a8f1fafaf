//===- PortReach.cpp - How far a kernel reaches into its ports ------------===//

#include "plan/PortReach.h"

#include "layout/Offset.h"
#include "prepare/Copies.h"

#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxCalleeDepth = 4;

/// \p Moved in the last turn of each counted loop around it in which \p Block runs in every turn.
/// \p Block becomes the place that must run for that to happen.
const SCEV *inLastTurn(LoopFacts &Facts, const SCEV *Moved, BasicBlock *&Block) {
  ScalarEvolution &Evolution = Facts.Evolution;
  while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moved)) {
    const Loop *L = Walk->getLoop();
    const auto *Turns = dyn_cast<SCEVConstant>(Evolution.getBackedgeTakenCount(L));
    if (!Turns || Turns->isZero() || !L->getExitingBlock() || !L->getLoopLatch() ||
        !L->contains(Block) || !Facts.Tree.dominates(Block, L->getLoopLatch()))
      break;
    // A loop that tests first does not run its body in the last turn.
    const bool RunsInLast = Facts.Tree.dominates(Block, L->getExitingBlock());
    Moved = Walk->evaluateAtIteration(
        Evolution.getConstant(Turns->getAPInt() - (RunsInLast ? 0 : 1)), Evolution);
    Block = L->getHeader();
  }
  return Moved;
}

std::optional<int64_t> constantOf(const SCEV *Moved) {
  const auto *Fixed = dyn_cast<SCEVConstant>(Moved);
  return Fixed ? Fixed->getAPInt().trySExtValue() : std::nullopt;
}

/// Whether the element at \p Address is used, and not merely pointed past. A constant address that
/// is only passed on may be the end of the array.
bool isElementUsed(const GetElementPtrInst &Address) {
  return any_of(Address.users(), [&](const User *U) {
    const auto *Member = dyn_cast<GetElementPtrInst>(U);
    return cast<Instruction>(U)->getParent() == Address.getParent() &&
           (getLoadStorePointerOperand(U) == &Address || isa<MemIntrinsic>(U) ||
            (isa<CallBase>(U) && !Address.hasAllConstantIndices()) ||
            (Member && Member->getNumIndices() > 1 && isElementUsed(*Member)));
  });
}

int64_t certainOffset(Argument &Param, const TargetLibraryInfoImpl &Library, unsigned Depth) {
  Function &F = *Param.getParent();
  AssumptionCache Assumptions(F);
  LoopFacts Facts(F, Library, Assumptions);
  ScalarEvolution &Evolution = Facts.Evolution;
  const PostDominatorTree After(F);
  int64_t Furthest = 0;
  for (Use &U : Param.uses()) {
    auto &I = *cast<Instruction>(U.getUser());
    BasicBlock *Block = I.getParent();
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call && Call->isArgOperand(&U) ? Call->getCalledFunction() : nullptr;
    std::optional<int64_t> Reached;
    if (Callee && canClone(*Callee) && Depth > 0)
      Reached = certainOffset(*Callee->getArg(U.getOperandNo()), Library, Depth - 1);
    else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I);
             GEP && GEP->getType()->isPointerTy() && isElementUsed(*GEP))
      Reached = constantOf(inLastTurn(
          Facts, Evolution.getMinusSCEV(Evolution.getSCEV(GEP), Evolution.getSCEV(&Param)), Block));
    if (Reached && After.dominates(Block, &F.getEntryBlock()))
      Furthest = std::max(Furthest, *Reached);
  }
  return Furthest;
}

} // namespace

int64_t certainOffset(Argument &Param) {
  const TargetLibraryInfoImpl Library{Triple(Param.getParent()->getParent()->getTargetTriple())};
  return std::min(certainOffset(Param, Library, MaxCalleeDepth), Offset::Limit);
}

bool staysWithin(LoopFacts &Facts, Value &Address, Value &Length, Value &Root, uint64_t Bytes,
                 const Instruction &At) {
  ScalarEvolution &Evolution = Facts.Evolution;
  if (Address.getType() != Root.getType())
    return false;
  const SCEV *Moved = Evolution.getMinusSCEV(Evolution.getSCEV(&Address), Evolution.getSCEV(&Root));
  const APInt Longest = Evolution.getUnsignedRangeMax(Evolution.getSCEV(&Length));
  if (isa<SCEVCouldNotCompute>(Moved) || Longest.ugt(Bytes))
    return false;
  const SCEV *Last = Evolution.getConstant(Moved->getType(), Bytes - Longest.getZExtValue());
  return Evolution.isKnownPredicateAt(CmpInst::ICMP_ULE, Moved, Last, &At) ||
         (Evolution.isKnownPredicateAt(CmpInst::ICMP_SGE, Moved,
                                       Evolution.getZero(Moved->getType()), &At) &&
          Evolution.isKnownPredicateAt(CmpInst::ICMP_SLE, Moved, Last, &At));
}

} // namespace rmstruct
