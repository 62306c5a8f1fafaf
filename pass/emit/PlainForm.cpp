//===- PlainForm.cpp - Leave only operations that C has, and no poison ----===//

#include "emit/PlainForm.h"

#include "emit/Intrinsics.h"
#include "hardware/Passes.h"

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

/// One test for each destination, in the source's order.
static void lowerSwitch(SwitchInst &Switch) {
  BasicBlock *Home = Switch.getParent(), *Default = Switch.getDefaultDest();
  MapVector<BasicBlock *, SmallVector<ConstantInt *, 2>> Cases;
  for (const auto &Case : Switch.cases())
    if (Case.getCaseSuccessor() != Default)
      Cases[Case.getCaseSuccessor()].push_back(Case.getCaseValue());
  IRBuilder<> Builder(&Switch);
  auto ComesFromHere = [&](BasicBlock &Target) {
    for (PHINode &Phi : Target.phis()) {
      Value *Incoming = Phi.getIncomingValueForBlock(Home);
      Phi.removeIncomingValueIf([&](unsigned At) { return Phi.getIncomingBlock(At) == Home; },
                                /*DeletePHIIfEmpty=*/false);
      Phi.addIncoming(Incoming, Builder.GetInsertBlock());
    }
  };
  for (const auto &[Target, Numbers] : Cases) {
    Value *Matches = nullptr;
    for (ConstantInt *Number : Numbers) {
      Value *Equal = Builder.CreateICmpEQ(Switch.getCondition(), Number);
      Matches = Matches ? Builder.CreateOr(Matches, Equal, "matches") : Equal;
    }
    BasicBlock *Next = BasicBlock::Create(Home->getContext(), "", Home->getParent());
    Builder.CreateCondBr(Matches, Target, Next)->copyMetadata(Switch, LLVMContext::MD_loop);
    ComesFromHere(*Target);
    Builder.SetInsertPoint(Next);
  }
  Builder.CreateBr(Default)->copyMetadata(Switch, LLVMContext::MD_loop);
  ComesFromHere(*Default);
  Switch.eraseFromParent();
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

static void dropPoison(Function &F) {
  SmallPtrSet<const Value *, 32> Subscripts;
  for (BasicBlock *Block : post_order(&F))
    for (Instruction &I : reverse(*Block))
      if (isPartOfSubscript(I, Subscripts))
        Subscripts.insert(&I);
  for (Argument &Param : F.args())
    Param.removeAttr(Attribute::Range);
  F.removeRetAttr(Attribute::Range);
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    I.dropPoisonGeneratingAnnotations();
    if (isa<BinaryOperator>(I) && Subscripts.contains(&I))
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
  FunctionFacts Facts(F);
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

/// A compiler would warn of an array that is only written.
static void removeIfUnread(AllocaInst &Slot) {
  SmallVector<Instruction *, 8> Uses = {&Slot};
  for (size_t Next = 0; Next < Uses.size(); ++Next)
    for (Use &U : Uses[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (!isa<GetElementPtrInst>(I) &&
          (!isa<StoreInst>(I) || U.getOperandNo() == 0 || I->isVolatile()))
        return;
      Uses.push_back(I);
    }
  for (Instruction *I : reverse(Uses))
    I->eraseFromParent();
}

/// What a loop gives if it runs to its end is set before it, so that a `break` needs no flag.
static void presetResults(Loop &L) {
  BasicBlock *Header = L.getHeader();
  if (L.getExitingBlock())
    return;
  for (BasicBlock *Exit : successors(Header))
    for (PHINode &Result : Exit->phis())
      if (Value *Given = Result.getIncomingValueForBlock(Header);
          !L.contains(Exit) && isa<Constant, Argument>(Given)) {
        PHINode *Preset = PHINode::Create(Result.getType(), 2, Result.getName(), Header->begin());
        for (BasicBlock *From : predecessors(Header))
          Preset->addIncoming(L.contains(From) ? Preset : Given, From);
        for (const unsigned At : seq(Result.getNumIncomingValues()))
          if (L.contains(Result.getIncomingBlock(At)) && Result.getIncomingValue(At) == Given)
            Result.setIncomingValue(At, Preset);
      }
}

static void shapeLoops(Function &F) {
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *, 4> Latches;
    L->getLoopLatches(Latches);
    if (Latches.size() > 1 || Loops.getLoopFor(Latches.front()) != L) {
      MDNode *Described = Latches.front()->getTerminator()->getMetadata(LLVMContext::MD_loop);
      if (BasicBlock *Latch = SplitBlockPredecessors(L->getHeader(), Latches, "", &Tree, &Loops))
        Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, Described);
    }
    presetResults(*L);
  }
}

void makePlain(Function &F) {
  FunctionPasses Passes;
  F.removeFnAttr(Attribute::OptimizeNone);
  removeUnreachableBlocks(F);
  for (BitCastInst *Cast : instructionsOfKind<BitCastInst>(F))
    splitVectorCast(*Cast);
  Passes.run("lower-expect,lower-constant-intrinsics,scalarizer", F);
  lowerToOperators(F);
  for (FCmpInst *Compare : instructionsOfKind<FCmpInst>(F))
    lowerComparison(*Compare);
  for (SwitchInst *Switch : instructionsOfKind<SwitchInst>(F))
    lowerSwitch(*Switch);
  for (AllocaInst *Slot : instructionsOfKind<AllocaInst>(F))
    removeIfUnread(*Slot);
  for (BasicBlock &Block : F)
    ConstantFoldTerminator(&Block);
  Passes.run("instsimplify,adce", F);
  removeUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    if (!MergeBlockIntoPredecessor(&Block) && Block.getSinglePredecessor())
      FoldSingleEntryPHINodes(&Block);
  dropPoison(F);
  boundShifts(F);
  for (CastInst *Cast : instructionsOfKind<CastInst>(F))
    boundConversion(*Cast);
  shapeLoops(F);
}

} // namespace rmstruct
