//===- PlainForm.cpp - Leave only operations that C has, and no poison ----===//

#include "emit/PlainForm.h"

#include "analysis/graph/LoopFacts.h"
#include "emit/Idioms.h"
#include "emit/Intrinsics.h"
#include "emit/PlainFlow.h"
#include "hardware/DeadCode.h"
#include "support/Passes.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {

template <class Kind> static std::vector<Kind *> instructionsOfKind(Function &F) {
  std::vector<Kind *> Found;
  for (Instruction &I : instructions(F))
    if (auto *Own = dyn_cast<Kind>(&I))
      Found.push_back(Own);
  return Found;
}

/// The scalarizer takes apart all else that optimised code does with vectors.
static void splitVectorCast(BitCastInst &Cast) {
  auto *From = dyn_cast<FixedVectorType>(Cast.getSrcTy());
  auto *To = dyn_cast<FixedVectorType>(Cast.getDestTy());
  FixedVectorType *Vector = From ? From : To;
  if (!From == !To)
    return;
  IRBuilder<> Builder(&Cast);
  const unsigned Count = Vector->getNumElements(), Step = Vector->getScalarSizeInBits();
  Type *Whole = Builder.getIntNTy(Count * Step), *Lane = Builder.getIntNTy(Step);
  Value *Given = From ? Cast.getOperand(0) : Builder.CreateBitCast(Cast.getOperand(0), Whole);
  Value *Made = Constant::getNullValue(From ? Whole : To);
  for (const unsigned Index : seq(Count)) {
    const uint64_t Low = Step * (Cast.getDataLayout().isBigEndian() ? Count - 1 - Index : Index);
    if (From) {
      Value *Bits = Builder.CreateBitCast(Builder.CreateExtractElement(Given, Index), Lane);
      Made = Builder.CreateOr(Builder.CreateShl(Builder.CreateZExt(Bits, Whole), Low), Made);
    } else {
      Value *Bits = Builder.CreateTrunc(Builder.CreateLShr(Given, Low), Lane);
      Made = Builder.CreateInsertElement(Made, Builder.CreateBitCast(Bits, To->getElementType()),
                                         Index);
    }
  }
  Cast.replaceAllUsesWith(Builder.CreateBitCast(Made, Cast.getType()));
  Cast.eraseFromParent();
}

/// C's comparisons are false for NaN, but for `!=`. The others are their negations, or these four.
static void lowerComparison(FCmpInst &Compare) {
  IRBuilder<> Builder(&Compare);
  Value *A = Compare.getOperand(0), *B = Compare.getOperand(1), *Made = nullptr;
  const bool IsInverse =
      Compare.isUnordered(Compare.getPredicate()) || Compare.getPredicate() == CmpInst::FCMP_TRUE;
  switch (IsInverse ? Compare.getInversePredicate() : Compare.getPredicate()) {
  case CmpInst::FCMP_FALSE:
    Made = Builder.getFalse();
    break;
  case CmpInst::FCMP_ONE:
    Made = Builder.CreateFCmpOLT(A, B);
    Made = Builder.CreateOr(Made, Builder.CreateFCmpOGT(A, B));
    break;
  case CmpInst::FCMP_ORD:
    Made = Builder.CreateFCmpOEQ(A, A);
    Made = Builder.CreateAnd(Made, Builder.CreateFCmpOEQ(B, B));
    break;
  default:
    return;
  }
  Compare.replaceAllUsesWith(IsInverse ? Builder.CreateNot(Made) : Made);
  Compare.eraseFromParent();
}

/// Whether all that becomes of \p I is a subscript. \p Known has the later instructions that are.
static bool isPartOfSubscript(const Instruction &I, const SmallPtrSetImpl<const Value *> &Known) {
  const bool IsArithmetic =
      is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul}, I.getOpcode());
  return (isa<SExtInst>(I) || (IsArithmetic && I.hasNoSignedWrap())) &&
         all_of(I.users(),
                [&](const User *U) { return isa<GetElementPtrInst>(U) || Known.contains(U); }) &&
         (isa<SExtInst>(I) || programUndefinedIfPoison(&I));
}

/// Whether \p I is the last thing that a loop does to a counter which it then tests.
static bool isStepOfCounter(const Instruction &I) {
  if (!is_contained({Instruction::Add, Instruction::Sub}, I.getOpcode()) || !I.hasNoSignedWrap())
    return false;
  const auto *Counter = dyn_cast<PHINode>(I.getOperand(0));
  const BasicBlock *Latch = I.getParent();
  return Counter && I.getNextNode() == Latch->getTerminator() &&
         Counter->getParent() == Latch->getSingleSuccessor() &&
         Counter->getIncomingValueForBlock(Latch) == &I && programUndefinedIfPoison(Counter);
}

static void dropPoison(Function &F) {
  SmallPtrSet<const Value *, 32> Subscripts, Steps;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block))
      if (isPartOfSubscript(I, Subscripts))
        Subscripts.insert(&I);
      else if (isStepOfCounter(I))
        Steps.insert(&I);
  for (Argument &Param : F.args())
    Param.removeAttr(Attribute::Range);
  F.removeRetAttr(Attribute::Range);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropPoisonGeneratingAnnotations();
    if (isa<BinaryOperator>(I) && (Subscripts.contains(&I) || Steps.contains(&I)))
      I.setHasNoSignedWrap();
    for (Use &Operand : I.operands())
      if (isa<UndefValue>(Operand))
        Operand.set(Constant::getNullValue(Operand->getType()));
    if (isa<FreezeInst>(I)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
  }
}

static void boundShifts(Function &F) {
  std::vector<BinaryOperator *> Open = instructionsOfKind<BinaryOperator>(F);
  LoopFacts Facts(F);
  ScalarEvolution &SE = Facts.Evolution;
  erase_if(Open, [&](BinaryOperator *I) {
    return !I->isShift() || !I->getType()->isIntegerTy() ||
           SE.isKnownPredicateAt(CmpInst::ICMP_ULT, SE.getSCEV(I->getOperand(1)),
                                 SE.getConstant(I->getType(), I->getType()->getIntegerBitWidth()),
                                 I);
  });
  for (BinaryOperator *Shift : Open) {
    IRBuilder<> Builder(Shift);
    const unsigned Bits = Shift->getType()->getIntegerBitWidth();
    Value *Amount = Shift->getOperand(1), *Last = Builder.getIntN(Bits, Bits - 1);
    Shift->setOperand(
        1, isPowerOf2_32(Bits)
               ? Builder.CreateAnd(Amount, Last)
               : Builder.CreateSelect(Builder.CreateICmpULT(Amount, Last), Amount, Last));
  }
}

/// Whether an optimiser may have moved \p I out of the test that guarded it: nothing but a choice,
/// or another block, takes some of its value.
static bool maySpeculate(const Instruction &I) {
  SmallSetVector<const Instruction *, 8> Reached;
  Reached.insert(&I);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const User *U : Reached[Next]->users()) {
      const auto *Later = cast<Instruction>(U);
      if (isa<SelectInst, PHINode>(Later) || Later->getParent() != I.getParent() ||
          (isa<BinaryOperator>(Later) && Later->getType()->isIntegerTy(1)))
        return true;
      if (!Later->mayHaveSideEffects())
        Reached.insert(Later);
    }
  return false;
}

/// Out of range, a conversion to an integer is undefined in C. It is made of zero instead.
static void boundConversion(CastInst &Cast) {
  const bool IsSigned = isa<FPToSIInst>(Cast);
  if ((!IsSigned && !isa<FPToUIInst>(Cast)) || !maySpeculate(Cast))
    return;
  IRBuilder<> Builder(&Cast);
  Type *Float = Cast.getSrcTy();
  const APFloat One(Float->getScalarType()->getFltSemantics(), 1);
  const APFloat High =
      scalbn(One, Cast.getType()->getScalarSizeInBits() - IsSigned, APFloat::rmNearestTiesToEven);
  APFloat Low = -One;
  if (IsSigned)
    Low.subtract(High, APFloat::rmTowardNegative);
  Value *Given = Cast.getOperand(0);
  Value *Above = Builder.CreateFCmpOGT(Given, ConstantFP::get(Float, Low));
  Value *Fits =
      Builder.CreateAnd(Above, Builder.CreateFCmpOLT(Given, ConstantFP::get(Float, High)));
  Cast.setOperand(0, Builder.CreateSelect(Fits, Given, ConstantFP::getZero(Float)));
}

static void removeUnreadVariables(Module &M, FunctionPasses &Passes) {
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (GlobalVariable &Global : M.globals())
      Changed |= Global.hasLocalLinkage() && removeStoresIfUnread(Global);
    for (Function &F : M)
      for (AllocaInst *Slot : instructionsOfKind<AllocaInst>(F))
        Changed |= removeStoresIfUnread(*Slot);
    for (Function &F : M)
      if (Changed && !F.isDeclaration())
        Passes.run("adce", F);
  }
}

static void makePlain(Function &F, FunctionPasses &Passes) {
  F.removeFnAttr(Attribute::OptimizeNone);
  removeUnreachableBlocks(F);
  for (BitCastInst *Cast : instructionsOfKind<BitCastInst>(F))
    splitVectorCast(*Cast);
  Passes.run("lower-expect,lower-constant-intrinsics,scalarizer", F);
  lowerToOperators(F);
  for (FCmpInst *Compare : instructionsOfKind<FCmpInst>(F))
    lowerComparison(*Compare);
  straightenBranches(F);
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  Passes.run("instsimplify,adce", F);
  removeUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    if (!MergeBlockIntoPredecessor(&Block) && Block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&Block);
  shapeLoops(F);
  Passes.run("dce", F);
  dropPoison(F);
  boundShifts(F);
  for (CastInst *Cast : instructionsOfKind<CastInst>(F))
    boundConversion(*Cast);
  shortenIdioms(F);
  Passes.run("dce", F);
  for (BasicBlock &Block : F)
    DeleteDeadPHIs(&Block);
}

void makePlain(Module &M) {
  FunctionPasses Passes;
  removeUnreadVariables(M, Passes);
  for (Function &F : M)
    if (!F.isDeclaration())
      makePlain(F, Passes);
}

} // namespace rmstruct
