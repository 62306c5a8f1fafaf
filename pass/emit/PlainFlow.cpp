//===- PlainFlow.cpp - Give branches and loops the shapes of source -------===//

#include "emit/PlainFlow.h"

#include "analysis/graph/LoopFacts.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace rmstruct {

/// One test for each destination, in the source's order.
static void lowerSwitch(SwitchInst &Switch) {
  BasicBlock *Home = Switch.getParent(), *Default = Switch.getDefaultDest();
  MapVector<BasicBlock *, SmallVector<ConstantInt *, 2>> Cases;
  for (const auto &Case : Switch.cases())
    if (Case.getCaseSuccessor() != Default)
      Cases[Case.getCaseSuccessor()].push_back(Case.getCaseValue());
  if (!Cases.empty() && isa<UnreachableInst>(Default->front())) {
    Default = Cases.back().first;
    Cases.pop_back();
  }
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

/// Where \p Block leads if it is entered by \p From, provided that it then computes only constants.
/// \p Known gets all its values.
static BasicBlock *knownSuccessor(BasicBlock &Block, BasicBlock &From,
                                  SmallDenseMap<Value *, Value *> &Known) {
  auto Given = [&](Value *V) { return dyn_cast<ConstantInt>(Known.contains(V) ? Known[V] : V); };
  for (Instruction &I : Block) {
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Known[Phi] = Phi->getIncomingValueForBlock(&From);
      continue;
    }
    ConstantInt *First = I.getNumOperands() > 0 ? Given(I.getOperand(0)) : nullptr;
    if (!First)
      return nullptr;
    if (auto *Switch = dyn_cast<SwitchInst>(&I))
      return Switch->findCaseValue(First)->getCaseSuccessor();
    if (isa<BranchInst>(I))
      return I.getSuccessor(First->isZero());
    const SmallVector<Constant *, 2> Operands(map_range(I.operand_values(), Given));
    if (!isa<CastInst, ICmpInst>(I) || is_contained(Operands, nullptr))
      return nullptr;
    Constant *Folded = ConstantFoldInstOperands(&I, Operands, I.getDataLayout());
    if (!Folded)
      return nullptr;
    Known[&I] = Folded;
  }
  return nullptr;
}

/// \p Block is not the header of a loop, which would get a second entry.
static void bypassIfKnown(BasicBlock &Block, BasicBlock &From) {
  SmallDenseMap<Value *, Value *> Known;
  BasicBlock *Next = knownSuccessor(Block, From, Known);
  if (!Next || !isa<BranchInst, SwitchInst>(From.getTerminator()))
    return;
  BasicBlock *Bypass = SplitBlockPredecessors(&Block, &From, "");
  Block.removePredecessor(Bypass, /*KeepOneInputPHIs=*/true);
  Bypass->getTerminator()->setSuccessor(0, Next);
  Bypass->getTerminator()->copyMetadata(*Block.getTerminator(), LLVMContext::MD_loop);
  for (PHINode &Phi : Next->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(&Block), Bypass);
  for (Instruction &I : drop_end(Block)) {
    SSAUpdater Updater;
    Updater.Initialize(I.getType(), I.getName());
    Updater.AddAvailableValue(&Block, &I);
    Updater.AddAvailableValue(Bypass, Known[&I]);
    for (Use *U : to_vector(make_pointer_range(I.uses())))
      if (isa<PHINode>(U->getUser()) || cast<Instruction>(U->getUser())->getParent() != &Block)
        Updater.RewriteUse(*U);
  }
}

static void returnEarly(BasicBlock &Block) {
  auto *Return = dyn_cast<ReturnInst>(Block.getFirstNonPHIIt());
  auto *Result = Return ? dyn_cast_or_null<PHINode>(Return->getReturnValue()) : nullptr;
  if (!Result || Result->getParent() != &Block)
    return;
  for (BasicBlock *From : SmallSetVector<BasicBlock *, 4>(pred_begin(&Block), pred_end(&Block)))
    if (isa<BranchInst, SwitchInst>(From->getTerminator())) {
      BasicBlock *Own = SplitBlockPredecessors(&Block, From, "");
      Value *Given = Result->getIncomingValueForBlock(Own);
      Block.removePredecessor(Own, /*KeepOneInputPHIs=*/true);
      ReplaceInstWithInst(Own->getTerminator(), ReturnInst::Create(Block.getContext(), Given));
    }
}

void straightenBranches(Function &F) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>, 16> Back;
  FindFunctionBackedges(F, Back);
  SmallPtrSet<const BasicBlock *, 16> Headers;
  for (const BasicBlock *Header : make_second_range(Back))
    Headers.insert(Header);
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    if (!Headers.contains(Block) && !Block->isEHPad())
      for (BasicBlock *From : SmallSetVector<BasicBlock *, 4>(pred_begin(Block), pred_end(Block)))
        if (!Block->getUniquePredecessor())
          bypassIfKnown(*Block, *From);
  for (BasicBlock &Block : F)
    if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
      lowerSwitch(*Switch);
  // Later blocks first, since a result may be chosen in several steps.
  for (BasicBlock *Block : to_vector(post_order(&F)))
    if (!pred_empty(Block))
      returnEarly(*Block);
  removeUnreachableBlocks(F);
}

static void joinLatches(Function &F) {
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *, 4> Latches;
    L->getLoopLatches(Latches);
    if (Latches.size() == 1 && Loops.getLoopFor(Latches.front()) == L)
      continue;
    MDNode *Described = nullptr;
    for (BasicBlock *Latch : Latches)
      if (!Described)
        Described = Latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
    if (BasicBlock *Latch = SplitBlockPredecessors(L->getHeader(), Latches, "", &Tree, &Loops))
      Latch->getTerminator()->setMetadata(LLVMContext::MD_loop, Described);
  }
}

/// The phi of its header that the test at the top of \p L compares, or null.
static PHINode *testedCounter(const Loop &L) {
  auto *Branch = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  auto *Test = Branch && Branch->isConditional() && L.isLoopExiting(L.getHeader())
                   ? dyn_cast<ICmpInst>(Branch->getCondition())
                   : nullptr;
  auto *Counter = Test ? dyn_cast<PHINode>(Test->getOperand(0)) : nullptr;
  return Counter && Counter->getParent() == L.getHeader() ? Counter : nullptr;
}

namespace {

/// A loop goes on until `Counter` is `End`, which `Old` has tested in some other way.
struct CountedLoop {
  Loop *L;
  BranchInst *Old;
  PHINode *Counter;
  APInt End;
  bool IsRising;
  bool IsTestedLast;
};

} // namespace

static std::optional<CountedLoop> asCounted(Loop &L, PHINode &Phi, ScalarEvolution &SE) {
  const bool IsTestedLast = L.getExitingBlock() == L.getLoopLatch();
  BasicBlock *Tests = IsTestedLast ? L.getLoopLatch() : L.getHeader();
  if (!Tests || !isa<BranchInst>(Tests->getTerminator()) || !L.isLoopExiting(Tests) ||
      (!IsTestedLast && testedCounter(L)))
    return std::nullopt;
  const auto *Values = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi));
  const auto *Repeats = dyn_cast<SCEVConstant>(SE.getExitCount(&L, Tests));
  if (!Values || Values->getLoop() != &L || !Values->isAffine() || !Repeats ||
      !all_of(Values->operands(), IsaPred<SCEVConstant>))
    return std::nullopt;
  const unsigned Bits = Phi.getType()->getIntegerBitWidth();
  const unsigned Room = Bits + Repeats->getAPInt().getBitWidth() + 2;
  const APInt Step = cast<SCEVConstant>(Values->getOperand(1))->getAPInt().sext(Room);
  const APInt End = cast<SCEVConstant>(Values->getStart())->getAPInt().sext(Room) +
                    (Repeats->getAPInt().zext(Room) + IsTestedLast) * Step;
  if (!End.isSignedIntN(Bits))
    return std::nullopt;
  return CountedLoop{&L,
                     cast<BranchInst>(Tests->getTerminator()),
                     &Phi,
                     End.trunc(Bits),
                     !Step.isNegative(),
                     IsTestedLast};
}

/// What the last round of \p L computes for the code after it must now pass through the header.
static void carryResults(Loop &L, BasicBlock &Latch) {
  BasicBlock *Header = L.getHeader();
  std::vector<Use *> Outside;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Use &U : I.uses())
        if (!L.contains(cast<Instruction>(U.getUser())))
          Outside.push_back(&U);
  for (size_t Next = 0; Next < Outside.size(); ++Next) {
    Use *U = Outside[Next];
    // No variable can hold an address, so that is formed again.
    if (auto *Address = dyn_cast<GetElementPtrInst>(U->get());
        Address && !isa<PHINode>(U->getUser())) {
      Instruction *Again = IRBuilder<>(cast<Instruction>(U->getUser())).Insert(Address->clone());
      U->set(Again);
      for (Use &Part : Again->operands())
        if (!L.isLoopInvariant(Part))
          Outside.push_back(&Part);
      continue;
    }
    const auto Known = find_if(Header->phis(), [&](PHINode &Phi) {
      return Phi.getIncomingValueForBlock(&Latch) == U->get();
    });
    if (Known != Header->phis().end()) {
      U->set(&*Known);
      continue;
    }
    PHINode *Carried = PHINode::Create(U->get()->getType(), 2, "", Header->begin());
    for (BasicBlock *From : predecessors(Header))
      Carried->addIncoming(From == &Latch ? U->get() : Constant::getNullValue(Carried->getType()),
                           From);
    U->set(Carried);
  }
}

static void testAtTop(const CountedLoop &Counted, LoopInfo &Loops) {
  const auto &[L, Old, Counter, End, IsRising, IsTestedLast] = Counted;
  BasicBlock *Header = L->getHeader();
  const bool StaysIfTrue = L->contains(Old->getSuccessor(0));
  BasicBlock *Body = Old->getSuccessor(!StaysIfTrue), *Exit = Old->getSuccessor(StaysIfTrue);
  if (IsTestedLast) {
    Body = SplitBlock(Header, Header->getFirstNonPHIIt(), (DominatorTree *)nullptr, &Loops);
    carryResults(*L, *Old->getParent());
    Exit->replacePhiUsesWith(Old->getParent(), Header);
    IRBuilder<>(Old).CreateBr(Header)->copyMetadata(*Old, LLVMContext::MD_loop);
    Old->eraseFromParent();
  }
  Instruction *Last = Header->getTerminator();
  IRBuilder<> Builder(Last);
  Builder.CreateCondBr(Builder.CreateICmp(IsRising ? CmpInst::ICMP_SLT : CmpInst::ICMP_SGT, Counter,
                                          Builder.getInt(End)),
                       Body, Exit);
  Last->eraseFromParent();
}

/// A pointer into an array of structs has become one counter for each field. One will do.
static void countLoops(Function &F) {
  LoopFacts Facts(F);
  std::vector<CountedLoop> Found;
  std::vector<std::pair<PHINode *, PHINode *>> Twins;
  for (Loop *L : Facts.Loops.getLoopsInPreorder()) {
    SmallDenseMap<const SCEV *, PHINode *> Counters;
    for (PHINode &Phi : L->getHeader()->phis()) {
      if (!Phi.getType()->isIntegerTy())
        continue;
      if (const auto [First, IsNew] = Counters.try_emplace(Facts.Evolution.getSCEV(&Phi), &Phi);
          !IsNew)
        Twins.emplace_back(&Phi, First->second);
      else if (Found.empty() || Found.back().L != L)
        if (std::optional<CountedLoop> Counted = asCounted(*L, Phi, Facts.Evolution))
          Found.push_back(std::move(*Counted));
    }
  }
  for (const auto &[Second, First] : Twins) {
    // The first may be poison where the second is not.
    for (Value *Given : First->incoming_values())
      if (auto *Step = dyn_cast<Instruction>(Given))
        Step->dropPoisonGeneratingFlags();
    Second->replaceAllUsesWith(First);
    Second->eraseFromParent();
  }
  for (const CountedLoop &Counted : Found)
    testAtTop(Counted, Facts.Loops);
}

/// LLVM makes one value of the `i + 1` of a subscript and that of `i++`.
static void separateStep(Loop &L) {
  PHINode *Counter = testedCounter(L);
  BasicBlock *Latch = L.getLoopLatch();
  if (!Counter || !Latch || !Latch->getSingleSuccessor())
    return;
  auto *Step = dyn_cast<BinaryOperator>(Counter->getIncomingValueForBlock(Latch));
  if (!Step || Step->getOpcode() != Instruction::Add || Step->getOperand(0) != Counter ||
      !isa<Constant>(Step->getOperand(1)))
    return;
  Counter->setIncomingValueForBlock(Latch,
                                    IRBuilder<>(Latch->getTerminator()).Insert(Step->clone()));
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

void shapeLoops(Function &F) {
  joinLatches(F);
  countLoops(F);
  const DominatorTree Tree(F);
  const LoopInfo Loops(Tree);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    separateStep(*L);
    presetResults(*L);
  }
}

} // namespace rmstruct
