//===- PortReach.cpp - How far a kernel reaches into its ports ------------===//

#include "plan/PortReach.h"

#include "graph/LoopFacts.h"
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

Interval possibleReach(const Target &T, const AccessPath &Steps, const Offset &Length) {
  Location End = T.Where;
  End.follow(Steps);
  End.makeRoom(Length);
  if (End.Fence == 0)
    return End.Inner.range() + Interval{0, Length.range().Max};
  const int64_t Element = End.Trail[1].Node->Size;
  return End.Trail[1].Index.range() * Element + Interval{0, Element};
}

void forEachTargetOf(const Round &R, ArrayRef<Access> Accesses,
                     function_ref<void(const Access &, const Target &, LazyPath)> Visit) {
  for (const Access &A : Accesses)
    for (const Address &At : {A.Where, A.Source})
      if (At.Node != NoNode && !R.viewOf(At.Node).Own)
        for (const Target &T : R.Points[At.Node].Targets)
          Visit(A, T, At.Steps);
}

int64_t certainOffset(Argument &Param) {
  const TargetLibraryInfoImpl Library{Triple(Param.getParent()->getParent()->getTargetTriple())};
  return std::min(certainOffset(Param, Library, MaxCalleeDepth), Offset::Limit);
}

SmallVector<LastStep, 2> lastStepsIn(Function &F) {
  const TargetLibraryInfoImpl Library{Triple(F.getParent()->getTargetTriple())};
  AssumptionCache Assumptions(F);
  LoopFacts Facts(F, Library, Assumptions);
  ScalarEvolution &Evolution = Facts.Evolution;
  auto Bounded = [](int64_t Bytes) { return std::clamp(Bytes, -Offset::Limit, Offset::Limit); };
  SmallVector<LastStep, 2> All;
  for (const Loop *L : Facts.Loops.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis()) {
      BasicBlock *Latch = L->getLoopLatch();
      if (!Latch || !Phi.getType()->isPointerTy())
        continue;
      const auto *Base = dyn_cast<SCEVUnknown>(Evolution.getPointerBase(Evolution.getSCEV(&Phi)));
      if (!Base)
        continue;
      const SCEV *First = Evolution.removePointerBase(Evolution.getSCEV(&Phi));
      const SCEV *Last = inLastTurn(Facts, First, Latch);
      // An outer loop that is not counted moves both ends alike.
      const auto *Outer = dyn_cast<SCEVAddRecExpr>(Last);
      while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(First)) {
        if (Outer && Walk->getLoop() == Outer->getLoop())
          break;
        First = Walk->getStart();
      }
      const APInt Least = Evolution.getSignedRangeMin(Last);
      const int64_t Span = constantOf(Evolution.getMinusSCEV(Last, First)).value_or(0);
      All.push_back({&Phi, Base->getValue(), Bounded(Least.trySExtValue().value_or(0)),
                     std::abs(Bounded(Span)), Evolution.getSmallConstantMaxTripCount(L)});
    }
  return All;
}

} // namespace rmstruct
