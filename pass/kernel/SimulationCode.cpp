//===- SimulationCode.cpp - Tell assertions and printing from hardware ----===//

#include "kernel/SimulationCode.h"

#include "kernel/CallOrder.h"
#include "kernel/LibraryCalls.h"
#include "support/SourceNames.h"
#include "support/Stop.h"

#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/IteratedDominanceFrontier.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

#include <set>

using namespace llvm;

namespace rmstruct {
namespace {

/// What a call does to its caller's world.
struct CallEffects {
  /// It may do anything.
  bool IsLasting = true;
  /// Or else it writes through these arguments.
  SmallVector<unsigned, 2> Written = {};
  /// The argument that its result points into.
  std::optional<unsigned> Returned = {};
  bool Prints = false;
  /// It handles text, asserts or prints, or a function that it calls does.
  bool Simulates = false;
  bool AlwaysFails = false;
};

CallEffects effectsOfLibrary(const Function &F) {
  CallEffects Made;
  if (const std::optional<TextFunction> Text = textFunctionOf(F)) {
    Made = {false, {}, 0, Text->Prints, true};
    for (unsigned Index = Text->First; Index < std::min<size_t>(Text->End, F.arg_size()); ++Index)
      if (F.getArg(Index)->getType()->isPointerTy())
        Made.Written.push_back(Index);
  } else if (F.getName() == "__cxa_atexit") {
    // Hardware never exits.
    Made = {false, {}, {}, false, true};
  } else if (F.getName().starts_with(RuntimePrefix) || F.getName() == "fegetround") {
    // The hardware needs nothing for a check, the wrapper's or that of `ap_fixed` on rounding.
    Made.IsLasting = false;
  } else if (!operatorNameOf(F).empty()) {
    Made.IsLasting = any_of(F.args(), [](const Argument &A) { return A.getType()->isPointerTy(); });
  }
  return Made;
}

} // namespace

/// Marks what is needed in one function after another, as a garbage collector would.
class SimulationCode::Marker {
public:
  Marker(SimulationCode &Found, bool Catches) : Found(Found), Catches(Catches) {}

  void visit(const Function &F, bool IsTop) {
    Own = {false};
    Live.clear();
    Work.clear();
    Writers.clear();
    findFailingBlocks(F);
    // Nothing would be left of such a kernel.
    if (IsTop && Own.AlwaysFails)
      for (const BasicBlock &Block : F)
        Found.Failing.erase(&Block);
    for (const BasicBlock &Block : F)
      if (!Found.Failing.contains(&Block))
        for (const Instruction &I : Block)
          classify(I);
    if (Own.Simulates) {
      markAll(const_cast<Function &>(F));
      for (const Instruction &I : instructions(F))
        if (!Live.contains(&I))
          Found.Unneeded.insert(&I);
    }
    findReturnedParameter(F);
    if (!Own.IsLasting && Own.Written.empty() && !Own.Simulates)
      Found.Idle.insert(&F);
    if (!F.isInterposable())
      Known[&F] = Own;
    Found.Counts = {static_cast<unsigned>(Assertions.size()), static_cast<unsigned>(Prints.size())};
  }

private:
  using Lines = std::set<std::pair<const void *, unsigned>>;

  /// A function that has not been visited is a library's, or recursive.
  const CallEffects &effectsOf(const Function *F) {
    auto [Entry, IsNew] = Known.try_emplace(F);
    if (IsNew && F && F->isDeclaration())
      Entry->second = effectsOfLibrary(*F);
    return Entry->second;
  }

  /// Copies of a statement count once.
  static void count(Lines &Counted, const Instruction &I) {
    const DILocation *At = I.getDebugLoc();
    if (At ? !isLibraryFile(At->getFilename()) : !isFromLibraryHeader(*I.getFunction()))
      Counted.emplace(At ? static_cast<const void *>(At->getFile()) : &I, At ? At->getLine() : 0);
  }

  bool fails(const BasicBlock &Block) {
    bool HasPrinted = false;
    for (const Instruction &I : Block) {
      const Function *Callee = calleeOf(I);
      if (!Callee)
        continue;
      // The library checks its arguments so.
      const bool Throws = !Catches && Callee->getName().starts_with("_ZSt") &&
                          Callee->getName().contains("__throw_");
      if (Throws || isFailure(cast<CallBase>(I), HasPrinted)) {
        if (!Block.isEHPad())
          count(Assertions, I);
        return true;
      }
      if (effectsOf(Callee).AlwaysFails)
        return true;
      HasPrinted |= effectsOf(Callee).Simulates;
    }
    return false;
  }

  void findFailingBlocks(const Function &F) {
    SmallVector<const BasicBlock *, 8> Reached;
    for (const BasicBlock &Block : F)
      if (fails(Block) && Found.Failing.insert(&Block).second)
        Reached.push_back(&Block);
    Own.Simulates = !Reached.empty();
    while (!Reached.empty())
      for (const BasicBlock *Before : predecessors(Reached.pop_back_val()))
        if (all_of(successors(Before), [&](auto *Next) { return Found.Failing.contains(Next); }) &&
            Found.Failing.insert(Before).second)
          Reached.push_back(Before);
    Own.AlwaysFails = Found.Failing.contains(&F.getEntryBlock());
  }

  SmallVector<const Value *, 2> objectsOf(const Value *Pointer) {
    SmallVector<const Value *, 2> Objects;
    SmallPtrSet<const Value *, 4> Seen;
    for (SmallVector<const Value *, 2> Next = {Pointer}; !Next.empty();) {
      const Value *Object = getUnderlyingObject(Next.pop_back_val(), 0);
      const auto *Call = dyn_cast<CallBase>(Object);
      if (!Seen.insert(Object).second)
        continue;
      if (isa<PHINode, SelectInst>(Object))
        append_range(Next,
                     drop_begin(cast<User>(Object)->operand_values(), isa<SelectInst>(Object)));
      else if (const auto Index = Call ? effectsOf(calleeOf(*Call)).Returned : std::nullopt;
               Index && *Index < Call->arg_size())
        Next.push_back(Call->getArgOperand(*Index));
      else
        Objects.push_back(Object);
    }
    return Objects;
  }

  void mark(const Instruction &I) {
    if (!Found.Failing.contains(I.getParent()) && Live.insert(&I).second)
      Work.push_back(&I);
  }

  void noteWrite(const Instruction &I, const Value *Pointer) {
    for (const Value *Object : objectsOf(Pointer)) {
      if (isa<AllocaInst>(Object)) {
        Writers[Object].push_back(&I);
      } else if (isConsole(*Object)) {
        Own.Simulates = true;
        // A chain of `<<` is one statement.
        if (!isa<CallBase>(Pointer))
          count(Prints, I);
      } else if (const auto *Param = dyn_cast<Argument>(Object)) {
        if (!is_contained(Own.Written, Param->getArgNo()))
          Own.Written.push_back(Param->getArgNo());
        mark(I);
      } else if (const auto *Global = dyn_cast<GlobalVariable>(Object);
                 !Global || !Global->isConstant()) {
        Own.IsLasting = true;
        mark(I);
      }
    }
  }

  void classify(const Instruction &I) {
    const auto *Call = dyn_cast<CallBase>(&I);
    bool IsLasting = false;
    if (I.isVolatile() || I.isAtomic() || I.isEHPad() || isa<InvokeInst, CallBrInst>(I)) {
      IsLasting = true;
    } else if (isa<BranchInst, SwitchInst>(I)) {
      SmallPtrSet<const BasicBlock *, 2> Ways;
      for (const BasicBlock *Next : successors(I.getParent()))
        if (!Found.Failing.contains(Next))
          Ways.insert(Next);
      // It stays in any case, but its condition may not be needed.
      if (Ways.size() <= 1)
        Live.insert(&I);
    } else if (I.isTerminator()) {
      mark(I);
    } else if (isa<StoreInst, MemIntrinsic>(I)) {
      noteWrite(I, I.getOperand(isa<StoreInst>(I)));
    } else if (isa<LifetimeIntrinsic>(I)) {
      Writers[getUnderlyingObject(Call->getArgOperand(Call->arg_size() - 1), 0)].push_back(&I);
    } else if (!Call || isa<IntrinsicInst>(I)) {
      IsLasting = I.mayHaveSideEffects() && !isa<AssumeInst>(I);
    } else {
      const CallEffects Effects = effectsOf(calleeOf(I));
      IsLasting = Effects.IsLasting || Call->isMustTailCall();
      Own.Simulates |= Effects.Simulates;
      if (Effects.Prints)
        count(Prints, I);
      for (const unsigned Index : Effects.Written)
        noteWrite(I, Call->getArgOperand(Index));
      if (!IsLasting && mayStoreCount(*Call))
        for (const Value *Argument : drop_begin(Call->args(), calleeOf(I)->arg_size()))
          if (Argument->getType()->isPointerTy() && !isa<ConstantData>(Argument))
            noteWrite(I, Argument);
    }
    Own.IsLasting |= IsLasting;
    if (IsLasting)
      mark(I);
  }

  /// A branch is needed if it decides whether a needed instruction runs, or whether a loop ends.
  void markAll(Function &F) {
    PostDominatorTree Tree(F);
    SmallPtrSet<const BasicBlock *, 32> Seen;
    SmallPtrSet<BasicBlock *, 32> Fresh;
    auto Reach = [&](const BasicBlock *Block) {
      if (Seen.insert(Block).second)
        Fresh.insert(const_cast<BasicBlock *>(Block));
    };
    auto Leave = [&](const BasicBlock *Block) {
      Reach(Block);
      mark(*Block->getTerminator());
    };
    SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
    FindFunctionBackedges(F, BackEdges);
    for_each(make_first_range(BackEdges), Leave);
    while (!Work.empty() || !Fresh.empty()) {
      while (!Work.empty()) {
        const Instruction &I = *Work.pop_back_val();
        markOperands(I);
        Reach(I.getParent());
        if (const auto *Phi = dyn_cast<PHINode>(&I))
          for_each(Phi->blocks(), Leave);
      }
      SmallVector<BasicBlock *, 32> Deciding;
      ReverseIDFCalculator Frontier(Tree);
      Frontier.setDefiningBlocks(Fresh);
      Frontier.calculate(Deciding);
      Fresh.clear();
      for (const BasicBlock *Block : Deciding)
        mark(*Block->getTerminator());
    }
  }

  /// A slot that is needed needs all that writes it. A write through a pointer from memory is
  /// always needed, and so is then each slot whose address was put there.
  void markOperands(const Instruction &I) {
    for (const Value *Operand : I.operand_values())
      if (const auto *Made = dyn_cast<Instruction>(Operand))
        mark(*Made);
    if (const auto Entry = Writers.find(&I); Entry != Writers.end())
      for (const Instruction *Writer : Entry->second)
        mark(*Writer);
  }

  void findReturnedParameter(const Function &F) {
    SmallVector<const Value *, 2> Objects;
    for (const BasicBlock &Block : F)
      if (isa<ReturnInst>(Block.getTerminator()) && F.getReturnType()->isPointerTy())
        append_range(Objects, objectsOf(Block.getTerminator()->getOperand(0)));
    if (!Objects.empty() && all_equal(Objects) && isa<Argument>(Objects.front()))
      Own.Returned = cast<Argument>(Objects.front())->getArgNo();
  }

  SimulationCode &Found;
  const bool Catches;
  DenseMap<const Function *, CallEffects> Known;
  Lines Assertions;
  Lines Prints;

  /// For the function at hand.
  CallEffects Own;
  DenseSet<const Instruction *> Live;
  SmallVector<const Instruction *, 32> Work;
  DenseMap<const Value *, SmallVector<const Instruction *, 2>> Writers;
};

SimulationCode::SimulationCode(const Function &Top, ArrayRef<Function *> Functions) {
  Marker Marks(*this, catchesExceptions(Functions));
  for (const Function *F : Functions)
    Marks.visit(*F, F == &Top);
  SmallVector<const Function *, 16> Work = {&Top};
  copy_if(Functions, std::back_inserter(Work), [](Function *F) { return F->hasAddressTaken(); });
  while (!Work.empty())
    if (const Function *F = Work.pop_back_val(); Needed.insert(F).second)
      for (const Instruction &I : instructions(F))
        if (const Function *Callee = calleeOf(I); Callee && !Unneeded.contains(&I))
          Work.push_back(Callee);
}

void SimulationCode::removeFrom(Function &F) const {
  if (!Needed.contains(&F) || Failing.contains(&F.getEntryBlock()))
    return;
  SmallVector<Instruction *, 0> Gone;
  for (BasicBlock &Block : F) {
    if (Failing.contains(&Block))
      continue;
    // A slot stays, since an option may name its variable.
    for (Instruction &I : Block)
      if (Unneeded.contains(&I) && !isa<AllocaInst>(I) && !I.isTerminator())
        Gone.push_back(&I);
    Instruction *End = Block.getTerminator();
    // Any way will do.
    if (Unneeded.contains(End))
      End->setOperand(0, Constant::getNullValue(End->getOperand(0)->getType()));
    auto Fails = [&](const BasicBlock *Next) { return Failing.contains(Next); };
    if (!isa<BranchInst, SwitchInst>(End) || none_of(successors(End), Fails))
      continue;
    BasicBlock *Onward = *find_if_not(successors(End), Fails);
    for (const unsigned Number : seq(End->getNumSuccessors()))
      if (BasicBlock *Next = End->getSuccessor(Number); Fails(Next)) {
        Next->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
        End->setSuccessor(Number, Onward);
        for (PHINode &Phi : Onward->phis())
          Phi.addIncoming(Phi.getIncomingValueForBlock(&Block), &Block);
      }
  }
  for (Instruction *I : Gone)
    if (!I->use_empty())
      I->replaceAllUsesWith(PoisonValue::get(I->getType()));
  for (Instruction *I : Gone)
    I->eraseFromParent();
  for (BasicBlock &Block : F)
    if (!Failing.contains(&Block) && Block.getUniqueSuccessor() && !Block.getSingleSuccessor()) {
      BasicBlock *Onward = Block.getUniqueSuccessor();
      for (unsigned Edge = 1; Edge < Block.getTerminator()->getNumSuccessors(); ++Edge)
        Onward->removePredecessor(&Block, /*KeepOneInputPHIs=*/true);
      BranchInst *Jump = BranchInst::Create(Onward);
      Jump->copyMetadata(*Block.getTerminator(), LLVMContext::MD_loop);
      ReplaceInstWithInst(Block.getTerminator(), Jump);
    }
  EliminateUnreachableBlocks(F);
}

bool catchesExceptions(ArrayRef<Function *> Functions) {
  auto Terminates = [](const Instruction &I) {
    return calleeOf(I) && calleeOf(I)->getName().starts_with("__clang_call_terminate");
  };
  return any_of(Functions, [&](const Function *F) {
    return any_of(*F, [&](const BasicBlock &Block) {
      const LandingPadInst *Pad = Block.getLandingPadInst();
      return Block.isEHPad() && (!Pad || (Pad->getNumClauses() > 0 && none_of(Block, Terminates)));
    });
  });
}

} // namespace rmstruct
