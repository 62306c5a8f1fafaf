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

/// The greatest \p Moved, in each counted loop around it in which \p Block runs in every turn.
/// \p Block becomes the place that must run for that to happen.
const SCEV *inFurthestTurn(LoopFacts &Facts, const SCEV *Moved, BasicBlock *&Block, bool MustRun) {
  ScalarEvolution &Evolution = Facts.Evolution;
  while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moved)) {
    const Loop *L = Walk->getLoop();
    const auto *Turns = dyn_cast<SCEVConstant>(Evolution.getBackedgeTakenCount(L));
    if (!Turns || Turns->isZero() || !L->getExitingBlock() || !L->getLoopLatch() ||
        !L->contains(Block) || (MustRun && !Facts.Tree.dominates(Block, L->getLoopLatch())))
      break;
    // A loop that tests first does not run its body in the last turn.
    const bool RunsInLast = Facts.Tree.dominates(Block, L->getExitingBlock());
    Moved = Evolution.isKnownNegative(Walk->getStepRecurrence(Evolution))
                ? Walk->getStart()
                : Walk->evaluateAtIteration(
                      Evolution.getConstant(Turns->getAPInt() - (RunsInLast ? 0 : 1)), Evolution);
    Block = L->getHeader();
  }
  return Moved;
}

/// Finds the furthest byte that a function and its callees use behind a parameter.
class ReachFinder {
public:
  ReachFinder(const Module &M, bool CountsEveryBlock)
      : Library(Triple(M.getTargetTriple())), CountsEveryBlock(CountsEveryBlock) {}

  int64_t find(Argument &Param) {
    const Reach Found = of(Param, MaxCalleeDepth);
    return std::max({Found.Certain, Found.OfBlocks, int64_t(0)});
  }

private:
  /// Each is -1 if there is no such use.
  struct Reach {
    int64_t Certain = -1;
    int64_t OfBlocks = -1;
  };

  /// From the address that \p U is. A constant address that is only passed on may be the end of the
  /// array.
  Reach of(Use &U, bool Varies, unsigned Depth) {
    auto &I = *cast<Instruction>(U.getUser());
    if (getLoadStorePointerOperand(&I) == U.get())
      return {0, -1};
    if (const auto *Block = dyn_cast<MemIntrinsic>(&I)) {
      const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
      const int64_t Last = Length ? static_cast<int64_t>(Length->getLimitedValue(Offset::Limit)) - 1
                                  : (Varies ? 0 : -1);
      return {Last, CountsEveryBlock && Length ? Last : -1};
    }
    const auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || !Call->isArgOperand(&U))
      return {};
    Function *Callee = Call->getCalledFunction();
    Reach Inside = Callee && canClone(*Callee) && Depth > 0
                       ? of(*Callee->getArg(U.getOperandNo()), Depth - 1)
                       : Reach();
    Inside.Certain = std::max<int64_t>(Inside.Certain, Varies ? 0 : -1);
    return Inside;
  }

  Reach of(Argument &Param, unsigned Depth) {
    if (const auto [Found, IsNew] = Known.try_emplace(&Param); !IsNew)
      return Found->second;
    Function &F = *Param.getParent();
    AssumptionCache Assumptions(F);
    LoopFacts Facts(F, Library, Assumptions);
    ScalarEvolution &Evolution = Facts.Evolution;
    const PostDominatorTree After(F);
    Reach Furthest;
    SetVector<Value *> Addresses;
    Addresses.insert(&Param);
    for (size_t Next = 0; Next < Addresses.size(); ++Next)
      for (Use &U : Addresses[Next]->uses()) {
        auto &I = *cast<Instruction>(U.getUser());
        if (isa<GetElementPtrInst, PHINode>(I) && I.getType() == Param.getType()) {
          Addresses.insert(&I);
          continue;
        }
        const SCEV *Moved = Evolution.getMinusSCEV(Evolution.getSCEV(U), Evolution.getSCEV(&Param));
        const Reach Here = of(U, !isa<SCEVConstant>(Moved), Depth);
        auto Extend = [&](int64_t &Most, int64_t Further, bool MustRun) {
          BasicBlock *Block = I.getParent();
          const auto *Start =
              dyn_cast<SCEVConstant>(Further < 0 ? Evolution.getCouldNotCompute()
                                                 : inFurthestTurn(Facts, Moved, Block, MustRun));
          if (Start && Start->getAPInt().abs().ult(Offset::Limit) &&
              (!MustRun || After.dominates(Block, &F.getEntryBlock())))
            Most =
                std::max(Most, std::min(Start->getAPInt().getSExtValue() + Further, Offset::Limit));
        };
        Extend(Furthest.Certain, Here.Certain, /*MustRun=*/true);
        Extend(Furthest.OfBlocks, Here.OfBlocks, /*MustRun=*/false);
      }
    return Known[&Param] = Furthest;
  }

  const TargetLibraryInfoImpl Library;
  const bool CountsEveryBlock;
  DenseMap<const Argument *, Reach> Known;
};

} // namespace

int64_t certainOffset(Argument &Param) {
  return ReachFinder(*Param.getParent()->getParent(), /*CountsEveryBlock=*/false).find(Param);
}

int64_t statedOffset(Argument &Param) {
  return ReachFinder(*Param.getParent()->getParent(), /*CountsEveryBlock=*/true).find(Param);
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
