//===- PortReach.cpp - How far a kernel reaches into its ports ------------===//

#include "plan/PortReach.h"

#include "prepare/Copies.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr unsigned MaxCalleeDepth = 8;

/// A test that ends \p L after a constant number of turns, with that number; or nulls. Unless it
/// must be exact, the number may be the limit of a count, as in `i < n && i < 8`.
std::pair<BasicBlock *, const SCEV *> countedTestOf(const Loop &L, LoopFacts &Facts, bool IsExact) {
  SmallVector<BasicBlock *, 2> Tests;
  L.getExitingBlocks(Tests);
  for (BasicBlock *Test : Tests) {
    const SCEV *Turns = Facts.Evolution.getExitCount(&L, Test);
    if (!IsExact && isa<SCEVUMinExpr, SCEVSequentialUMinExpr>(Turns))
      for (const SCEV *Limit : Turns->operands())
        Turns = isa<SCEVConstant>(Limit) ? Limit : Turns;
    if (isa<SCEVConstant>(Turns))
      return {Test, Turns};
  }
  return {};
}

/// The greatest \p Moved, in each counted loop around it; with \p MustRun, only in those that run
/// \p Block in every turn of their count. \p Block becomes the place that must run for that.
const SCEV *inFurthestTurn(LoopFacts &Facts, const SCEV *Moved, BasicBlock *&Block, bool MustRun) {
  ScalarEvolution &Evolution = Facts.Evolution;
  while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moved)) {
    const Loop *L = Walk->getLoop();
    const auto [Test, Turns] = countedTestOf(*L, Facts, MustRun);
    if (!Turns || Turns->isZero() || !L->getLoopLatch() || !L->contains(Block) ||
        (MustRun && (!L->getExitingBlock() || !Facts.Tree.dominates(Block, L->getLoopLatch()))))
      break;
    // A loop that tests first does not run its body in the last turn.
    const SCEV *Last = Facts.Tree.dominates(Block, Test)
                           ? Turns
                           : Evolution.getMinusSCEV(Turns, Evolution.getOne(Turns->getType()));
    Moved = Evolution.isKnownNegative(Walk->getStepRecurrence(Evolution))
                ? Walk->getStart()
                : Walk->evaluateAtIteration(Last, Evolution);
    Block = L->getHeader();
  }
  return Moved;
}

/// The values that \p Moved can have in \p Block. Scalar evolution also counts the turn of a loop
/// in which only its test runs.
ConstantRange rangeIn(LoopFacts &Facts, const SCEV *Moved, const BasicBlock &Block) {
  ScalarEvolution &Evolution = Facts.Evolution;
  ConstantRange Range = Evolution.getSignedRange(Moved);
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(Moved);
  if (!Walk || !Walk->isAffine() || !Walk->getLoop()->contains(&Block))
    return Range;
  const ConstantRange Start = rangeIn(Facts, Walk->getStart(), Block);
  const ConstantRange Step = Evolution.getSignedRange(Walk->getStepRecurrence(Evolution));
  SmallVector<BasicBlock *, 2> Tests;
  Walk->getLoop()->getExitingBlocks(Tests);
  for (const BasicBlock *Test : Tests) {
    const auto *Passes = dyn_cast<SCEVConstant>(
        Evolution.getExitCount(Walk->getLoop(), Test, ScalarEvolution::ConstantMaximum));
    if (!Passes || Passes->isZero() ||
        Passes->getAPInt().getActiveBits() >= Range.getBitWidth() - 1)
      continue;
    const APInt Turns = Passes->getAPInt().zextOrTrunc(Range.getBitWidth()) +
                        !Facts.Tree.properlyDominates(Test, &Block);
    Range = Range.intersectWith(
        Start.add(Step.multiply(ConstantRange(APInt::getZero(Range.getBitWidth()), Turns))),
        ConstantRange::Signed);
  }
  return Range;
}

/// \p Here is reached in \p Block, \p Moved bytes further on.
void addReach(ParameterReach &All, const ParameterReach &Here, const SCEV *Moved, BasicBlock &Block,
              LoopFacts &Facts, const PostDominatorTree &After) {
  auto IsNear = [](const APInt &Bytes) { return Bytes.abs().ult(Offset::Limit); };
  auto Extend = [&](int64_t &Most, int64_t Further, bool MustRun) {
    BasicBlock *Needed = &Block;
    const auto *Start = dyn_cast<SCEVConstant>(inFurthestTurn(Facts, Moved, Needed, MustRun));
    if (Further >= 0 && Start && IsNear(Start->getAPInt()) &&
        (!MustRun || After.dominates(Needed, &Block.getParent()->getEntryBlock())))
      Most = std::max(Most, std::min(Start->getAPInt().getSExtValue() + Further, Offset::Limit));
  };
  Extend(All.Certain, Here.Certain, /*MustRun=*/true);
  Extend(All.Stated, Here.Stated, /*MustRun=*/false);

  const std::optional<Interval> Before = std::exchange(All.Possible, std::nullopt);
  if (!Before || !Here.Possible || isa<SCEVCouldNotCompute>(Moved))
    return;
  if (const ConstantRange Range = rangeIn(Facts, Moved, Block);
      !Range.isEmptySet() && IsNear(Range.getSignedMin()) && IsNear(Range.getSignedMax()))
    All.Possible = Before->hull(*Here.Possible + Interval{Range.getSignedMin().getSExtValue(),
                                                          Range.getSignedMax().getSExtValue()});
}

} // namespace

ParameterReach ReachFinder::of(Argument &Param) {
  Known.clear();
  return of(Param, MaxCalleeDepth);
}

ParameterReach ReachFinder::of(Argument &Param, unsigned Depth) {
  // In a recursion, nothing is known yet.
  if (const auto [Found, IsNew] = Known.try_emplace(&Param); !IsNew)
    return Found->second;
  auto &[Facts, After] = analysesOf(*Param.getParent());
  ScalarEvolution &Evolution = Facts.Evolution;
  ParameterReach All = {-1, -1, Interval{0, 0}};
  SetVector<Value *> Addresses;
  Addresses.insert(&Param);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &U : Addresses[Next]->uses()) {
      auto &I = *cast<Instruction>(U.getUser());
      if (isa<GetElementPtrInst, PHINode>(I) && I.getType() == Param.getType()) {
        Addresses.insert(&I);
      } else if (!isa<ICmpInst>(I)) {
        const SCEV *Moved = Evolution.getMinusSCEV(
            Evolution.getSCEVAtScope(U, Facts.Loops.getLoopFor(I.getParent())),
            Evolution.getSCEV(&Param));
        addReach(All, of(U, !isa<SCEVConstant>(Moved), Depth), Moved, *I.getParent(), Facts, After);
      }
    }
  return Known[&Param] = All;
}

/// From the address that \p U is. A constant address that is only passed on may be the end of the
/// array.
ParameterReach ReachFinder::of(Use &U, bool Varies, unsigned Depth) {
  auto &I = *cast<Instruction>(U.getUser());
  if (isa<LoadInst, StoreInst>(I) && U.getOperandNo() + 1 == I.getNumOperands()) {
    const TypeSize Bytes = I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I));
    if (Bytes.isScalable() || Bytes.getFixedValue() >= static_cast<uint64_t>(Offset::Limit))
      return {0};
    return {0, 0, Interval{0, static_cast<int64_t>(Bytes.getFixedValue())}};
  }
  if (const auto *Block = dyn_cast<MemIntrinsic>(&I);
      Block && isa<ConstantInt>(Block->getLength())) {
    const auto Bytes =
        static_cast<int64_t>(cast<ConstantInt>(Block->getLength())->getLimitedValue(Offset::Limit));
    return {Bytes - 1, Bytes - 1, Interval{0, Bytes}};
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Call->isArgOperand(&U))
    return {};
  Function *Callee = Call->getCalledFunction();
  ParameterReach Inside = Callee && canClone(*Callee) && Depth > 0
                              ? of(*Callee->getArg(U.getOperandNo()), Depth - 1)
                              : ParameterReach();
  Inside.Certain = std::max<int64_t>(Inside.Certain, Varies ? 0 : -1);
  if (Call->isPassPointeeByValueArgument(U.getOperandNo()))
    Inside.Possible.reset();
  return Inside;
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
