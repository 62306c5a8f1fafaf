//===- Narrowing.cpp - Make each operator as narrow as its values ---------===//

#include "hardware/operators/Narrowing.h"

#include "hardware/operators/Divisions.h"
#include "support/Types.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Whether the low bits of the result depend on the low bits of the operands alone.
bool isModular(const Instruction &I) {
  return I.getType()->isIntegerTy() &&
         (I.isBitwiseLogicOp() || isa<SelectInst, PHINode>(I) ||
          is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, I.getOpcode()));
}

/// A mask or a concatenation. LLVM also miscompiles one of loads that is narrower than they are.
bool isOnlyWires(Instruction &I) {
  using namespace PatternMatch;
  return match(&I, m_And(m_Value(), m_Constant())) ||
         (match(&I, m_c_Or(m_Value(), m_Shl(m_Value(), m_Constant()))) &&
          haveNoCommonBitsSet(I.getOperand(0), I.getOperand(1), I.getDataLayout()));
}

/// A multiplier or a divider, rather than a step of a subscript.
bool isCostly(const Instruction &I) {
  return I.isIntDivRem() ||
         (I.getOpcode() == Instruction::Mul && none_of(I.operands(), IsaPred<Constant>));
}

/// \p V at another width. It looks through the casts that this undoes.
Value *resize(IRBuilderBase &Builder, Value *V, Type *To, bool IsSigned = false) {
  while (isa<ZExtInst, SExtInst, TruncInst>(V) &&
         To->getIntegerBitWidth() <= V->getType()->getIntegerBitWidth()) {
    IsSigned = isa<SExtInst>(V);
    V = cast<Instruction>(V)->getOperand(0);
  }
  return Builder.CreateIntCast(V, To, IsSigned);
}

class OperatorNarrower {
public:
  OperatorNarrower(Function &F, bool IsForSource)
      : F(F), IsForSource(IsForSource), DL(F.getDataLayout()), Assumptions(F), Tree(F),
        Builder(F.getContext()) {
    findCounting();
  }

  /// Every value stays what it was.
  void narrowToRanges() {
    for (Instruction *I : inOrder())
      if (isa<ICmpInst>(I))
        narrowComparison(*cast<ICmpInst>(I));
    LazyValueInfo Lazy(&Assumptions, &DL);
    for (Instruction *I : inOrder()) {
      if (!I->getType()->isIntegerTy() || (Counting.contains(I) && !isCostly(*I)))
        continue;
      // It is too slow to ask for all.
      auto RangeOf = [&](Use &U) { return isCostly(*I) ? rangeAt(Lazy, U, *I) : rangeOf(U); };
      if (I->isIntDivRem()) {
        narrowDivision(*I, RangeOf(I->getOperandUse(0)), RangeOf(I->getOperandUse(1)));
      } else if (isModular(*I)) {
        ConstantRange Range = rangeOf(I);
        if (auto *Op = dyn_cast<BinaryOperator>(I))
          Range = Range.intersectWith(
              RangeOf(I->getOperandUse(0)).binaryOp(Op->getOpcode(), RangeOf(I->getOperandUse(1))));
        const bool IsSigned = !Range.isAllNonNegative();
        narrow(*I, IsSigned ? Range.getMinSignedBits() : Range.getActiveBits(), IsSigned);
      }
    }
  }

  /// The bits that nothing looks at change.
  void narrowToUses() {
    DemandedBits Demanded(F, Assumptions, Tree);
    std::vector<std::pair<Instruction *, unsigned>> Widths;
    for (Instruction *I : inOrder())
      if (isModular(*I) && !Counting.contains(I) && !Demanded.isInstructionDead(I))
        if (const APInt Bits = Demanded.getDemandedBits(I); !Bits.isSignBitSet())
          Widths.emplace_back(I, Bits.getActiveBits());
    // What the users promise of those bits no longer holds.
    SetVector<Instruction *> Changed;
    for (Instruction *I : make_first_range(Widths))
      Changed.insert(I);
    for (size_t Next = 0; Next < Changed.size(); ++Next)
      for (User *U : Changed[Next]->users()) {
        auto *I = cast<Instruction>(U);
        I->dropPoisonGeneratingAnnotations();
        if (I->getType()->isIntOrIntVectorTy() && !Demanded.getDemandedBits(I).isAllOnes())
          Changed.insert(I);
      }
    for (auto [I, Width] : Widths)
      narrow(*I, Width, false);
  }

  /// Joins the casts that meet where one narrowed operator feeds another.
  void joinCasts() {
    for (Instruction *I : inOrder()) {
      if (!isa<ZExtInst, SExtInst, TruncInst>(I) || !I->getType()->isIntegerTy())
        continue;
      auto *Inner = dyn_cast<CastInst>(I->getOperand(0));
      Builder.SetInsertPoint(I);
      if (isa<TruncInst>(I) && isa_and_nonnull<ZExtInst, SExtInst, TruncInst>(Inner))
        I->replaceAllUsesWith(resize(Builder, Inner, I->getType()));
      else if (isa_and_nonnull<ZExtInst>(Inner) || (Inner && Inner->getOpcode() == I->getOpcode()))
        I->replaceAllUsesWith(
            Builder.CreateCast(Inner->getOpcode(), Inner->getOperand(0), I->getType()));
    }
  }

private:
  unsigned widthFor(unsigned Needed) const {
    return IsForSource ? workingWidthFor(Needed) : std::max(Needed, 1U);
  }

  /// Definitions come before their uses, except in phis.
  std::vector<Instruction *> inOrder() const {
    std::vector<Instruction *> Order;
    for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
      append_range(Order, make_pointer_range(*Block));
    return Order;
  }

  void findCounting() {
    auto Add = [&](Value *V) {
      if (auto *I = dyn_cast<Instruction>(V);
          isa_and_nonnull<BinaryOperator, CastInst, PHINode, SelectInst, ICmpInst, FreezeInst>(I))
        Counting.insert(I);
    };
    const LoopInfo Loops(Tree);
    for (Instruction &I : instructions(F))
      if (const Loop *Around = Loops.getLoopFor(I.getParent());
          isa<GetElementPtrInst>(I) ||
          (I.isTerminator() && Around && Around->isLoopExiting(I.getParent())))
        for_each(I.operands(), Add);
    for (size_t Next = 0; Next < Counting.size(); ++Next)
      if (Instruction *I = Counting[Next]; !isCostly(*I) && !I->isBitwiseLogicOp() && !I->isShift())
        for_each(drop_begin(I->operands(), isa<SelectInst>(I)), Add);
  }

  ConstantRange rangeOf(const Value *V) const {
    if (const auto *Number = dyn_cast<ConstantInt>(V))
      return Number->getValue();
    const unsigned Width = V->getType()->getIntegerBitWidth();
    const KnownBits Known = computeKnownBits(V, DL);
    if (Known.isNonNegative())
      return ConstantRange::fromKnownBits(Known, false);
    const unsigned Significant = ComputeMaxSignificantBits(V, DL);
    return Significant < Width ? ConstantRange::getFull(Significant).signExtend(Width)
                               : ConstantRange::getFull(Width);
  }

  /// LLVM does not apply what a branch shows of a number to an earlier extension of it.
  ConstantRange rangeAt(LazyValueInfo &Lazy, Value *V, Instruction &At) const {
    const ConstantRange Range = rangeOf(V).intersectWith(Lazy.getConstantRange(V, &At, false));
    if (!isa<ZExtInst, SExtInst>(V))
      return Range;
    auto *Cast = cast<CastInst>(V);
    return Range.intersectWith(
        rangeAt(Lazy, Cast->getOperand(0), At).castOp(Cast->getOpcode(), Range.getBitWidth()));
  }

  /// LLVM learns of a value from a branch only if that compares the value itself.
  void narrowComparison(ICmpInst &Compare) {
    if (!Compare.getOperand(0)->getType()->isIntegerTy() ||
        !all_of(Compare.operands(), IsaPred<ZExtInst, SExtInst, ConstantInt>))
      return;
    const ConstantRange Both =
        rangeOf(Compare.getOperand(0))
            .unionWith(rangeOf(Compare.getOperand(1)), ConstantRange::Signed);
    const bool IsSigned = !Both.isAllNonNegative();
    const unsigned Width = widthFor(IsSigned ? Both.getMinSignedBits() : Both.getActiveBits());
    if (Width >= Both.getBitWidth())
      return;
    Builder.SetInsertPoint(&Compare);
    Value *Left = resize(Builder, Compare.getOperand(0), Builder.getIntNTy(Width));
    Value *Right = resize(Builder, Compare.getOperand(1), Builder.getIntNTy(Width));
    Compare.replaceAllUsesWith(Builder.CreateICmp(
        IsSigned ? Compare.getPredicate() : Compare.getUnsignedPredicate(), Left, Right));
  }

  void narrowDivision(Instruction &I, const ConstantRange &Left, const ConstantRange &Right) {
    auto *Division = cast<BinaryOperator>(&I);
    if (replaceAddedDivision(*Division, Left))
      return;
    const bool IsRemainder = is_contained({Instruction::URem, Instruction::SRem}, I.getOpcode());
    const bool IsSigned = is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode()) &&
                          !(Left.isAllNonNegative() && Right.isAllNonNegative());
    unsigned Width = IsSigned ? std::max(Left.getMinSignedBits(), Right.getMinSignedBits())
                              : std::max({Left.getActiveBits(), Right.getActiveBits(), 1U});
    // The least number over -1 overflows.
    Width += IsSigned && Left.getMinSignedBits() == Width &&
             Right.contains(APInt::getAllOnes(Right.getBitWidth()));
    if (Width == 0 || widthFor(Width) >= Left.getBitWidth())
      return;
    Width = widthFor(Width);
    Builder.SetInsertPoint(&I);
    Value *First = resize(Builder, I.getOperand(0), Builder.getIntNTy(Width));
    Value *Second = resize(Builder, I.getOperand(1), Builder.getIntNTy(Width));
    const Instruction::BinaryOps Does = IsSigned      ? Division->getOpcode()
                                        : IsRemainder ? Instruction::URem
                                                      : Instruction::UDiv;
    replace(I, Builder.CreateBinOp(Does, First, Second), IsSigned);
  }

  void narrow(Instruction &I, unsigned Width, bool IsSigned) {
    Width = widthFor(Width);
    auto *Phi = dyn_cast<PHINode>(&I);
    // No cast can stand between a terminator and its phi.
    if (Width >= I.getType()->getIntegerBitWidth() || I.use_empty() || isOnlyWires(I) ||
        (IsForSource && I.isBitwiseLogicOp() && I.getType()->getIntegerBitWidth() <= 64) ||
        (Phi && (I.getParent()->isEHPad() || any_of(Phi->blocks(), [](BasicBlock *From) {
                   return !isa<BranchInst, SwitchInst>(From->getTerminator());
                 }))))
      return;
    Type *Narrow = Builder.getIntNTy(Width);
    Instruction *Copy = I.clone();
    Copy->mutateType(Narrow);
    Copy->dropPoisonGeneratingAnnotations();
    SmallDenseMap<BasicBlock *, Value *> Incoming;
    for (Use &Operand : drop_begin(Copy->operands(), isa<SelectInst>(I))) {
      BasicBlock *From = Phi ? Phi->getIncomingBlock(Operand.getOperandNo()) : nullptr;
      Builder.SetInsertPoint(From ? From->getTerminator() : &I);
      Value *&Earlier = Incoming[From];
      Operand.set(Earlier = From && Earlier ? Earlier : resize(Builder, Operand, Narrow));
    }
    Builder.SetInsertPoint(&I);
    Builder.Insert(Copy);
    if (Phi)
      Builder.SetInsertPoint(I.getParent()->getFirstInsertionPt());
    replace(I, Copy, IsSigned);
  }

  void replace(Instruction &Old, Value *Narrow, bool IsSigned) {
    if (isa<Instruction>(Narrow))
      Narrow->takeName(&Old);
    Old.replaceAllUsesWith(Builder.CreateIntCast(Narrow, Old.getType(), IsSigned));
  }

  Function &F;
  const bool IsForSource;
  const DataLayout &DL;
  AssumptionCache Assumptions;
  DominatorTree Tree;
  IRBuilder<> Builder;
  /// What subscripts and the ends of loops are sums of.
  SetVector<Instruction *> Counting;
};

} // namespace

void narrowOperators(FunctionPasses &Passes, Function &F, bool IsForSource) {
  OperatorNarrower Narrower(F, IsForSource);
  Narrower.narrowToRanges();
  Narrower.narrowToUses();
  Narrower.joinCasts();
  Passes.run("adce", F);
}

} // namespace rmstruct
