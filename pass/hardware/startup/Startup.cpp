//===- Startup.cpp - Work out what C++ initialises at run time ------------===//

#include "hardware/startup/Startup.h"

#include "hardware/fifos/StaticStreams.h"
#include "hardware/startup/Effects.h"
#include "hardware/startup/Evaluation.h"
#include "layout/TypeShapes.h"
#include "prepare/Copies.h"
#include "support/SourceNames.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace rmstruct {
namespace {

/// Whether \p I registers a destructor that does nothing.
bool registersNothing(Instruction &I) {
  auto *Destructor =
      calleeOf(I)->getName() == "__cxa_atexit" ? dyn_cast<Function>(I.getOperand(0)) : nullptr;
  return Destructor && canClone(*Destructor) &&
         SimulationCode(*Destructor, functionsOf(*Destructor, nullptr))
             .isWithoutEffect(*Destructor);
}

/// Code that has been run at compile time, but for the construction of its streams.
struct Initialiser {
  Evaluated Done;
  StaticStreams Simulated;

  /// Nothing unless the code may run at the start, as far as each variable that it touches goes.
  static std::optional<Initialiser> of(Kernel &K, StreamCalls &Streams, Instruction &First,
                                       const BasicBlock *End, ArrayRef<AllocaInst *> Slots,
                                       function_ref<bool(GlobalVariable &)> MayRunFirst) {
    auto Defers = [&](CallBase &Call) {
      const PendingOp *Op = Streams.pendingAt(Call);
      return Op ? Op->Does == StreamOp::Open : Call.getCalledOperand()->getName() == "__cxa_atexit";
    };
    auto IgnoresVolatile = [&](const Function &F) { return K.Codes.isArithmetic(F); };
    std::optional<Evaluated> Done = evaluate(First, End, Slots, {Defers, IgnoresVolatile});
    if (!Done || !all_of(make_pointee_range(Done->Touched), MayRunFirst))
      return std::nullopt;
    const Scratch Rest = makeScratch(*First.getModule(),
                                     FunctionType::get(Type::getVoidTy(First.getContext()), false));
    IRBuilder<> Builder(&Rest->front());
    for (const auto &[Callee, Arguments] : Done->Deferred)
      Builder.CreateCall(Callee, Arguments);
    Builder.CreateRetVoid();
    StaticStreams Simulated(Streams, *Rest);
    if (!all_of(drop_end(Rest->front()), registersNothing))
      return std::nullopt;
    return Initialiser{std::move(*Done), std::move(Simulated)};
  }

  void commit() const {
    for (auto [Global, Value] : Done.Written)
      Global->setInitializer(Value);
  }
};

bool isDeclaredConstant(const Memory *Own) {
  return Own && hasQualifier(Own->Declared, dwarf::DW_TAG_const_type);
}

/// What other modules can get at while the program starts, by any name for which \p Counts holds.
SymbolSet visibleSymbols(Module &M, function_ref<bool(const GlobalValue &)> Counts) {
  SmallVector<GlobalValue *, 16> Roots;
  for (GlobalValue &Symbol : M.global_values())
    if (!Symbol.hasLocalLinkage() && !Symbol.isDeclaration() && !isMain(Symbol) &&
        !Symbol.getName().starts_with("llvm.global_") && Counts(Symbol))
      Roots.push_back(&Symbol);
  return symbolsReachedFrom(Roots);
}

void evaluateBeforeMain(Kernel &K, StreamCalls &Streams) {
  const std::vector<StartupStep> Steps = startupStepsOf(K.M);
  if (Steps.empty())
    return;
  const SymbolSet Needed = symbolsReachedFrom(*K.Top);
  const SymbolSet Visible = visibleSymbols(K.M, [](const GlobalValue &) { return true; });
  // Other files may start first. If they call the kernel, C++ lets it see either value.
  const SymbolSet Beside = visibleSymbols(K.M, [&](const GlobalValue &Symbol) {
    return &Symbol != K.Top && &Symbol != &K.Outer.function();
  });
  // What may have run before the step at hand.
  SymbolSet Earlier;
  auto HasRun = [&](Function &Code) {
    const SymbolSet Own = symbolsReachedFrom(Code);
    Earlier.set_union(Own);
    if (callsUnseenCode(Own))
      Earlier.set_union(Visible);
  };
  auto MayRunFirst = [&](GlobalVariable &Global) {
    const bool IsConstant =
        isDeclaredConstant(K.Known.find(&Global)) && Global.hasUniqueInitializer();
    return !Earlier.contains(&Global) &&
           (IsConstant || (Global.hasLocalLinkage() && !mayWrite(Beside, Global)));
  };
  for (auto [Number, Step] : enumerate(Steps)) {
    if (Number == 0 || Steps[Number - 1].Entry != Step.Entry) {
      Earlier.clear();
      for (const StartupStep &Other : Steps)
        if (Other.Entry != Step.Entry)
          HasRun(*Other.Code);
    }
    // An entry that is also called or listed twice runs again.
    const bool IsWorthIt = canClone(*Step.Code) && Step.Code->arg_empty() &&
                           Step.Entry->hasLocalLinkage() && Step.Entry->hasOneLiveUse() &&
                           Step.Entry->user_back()->hasOneUse() &&
                           any_of(variablesIn(symbolsReachedFrom(*Step.Code)),
                                  [&](GlobalVariable *Global) { return Needed.contains(Global); });
    std::optional<Initialiser> Init =
        IsWorthIt
            ? Initialiser::of(K, Streams, Step.Code->front().front(), nullptr, {}, MayRunFirst)
            : std::nullopt;
    if (!Init) {
      HasRun(*Step.Code);
      continue;
    }
    Init->commit();
    IRBuilder<> Builder(K.M.getContext());
    if (Step.Call) {
      Builder.SetInsertPoint(Step.Call->getNextNode());
      Step.Call->eraseFromParent();
    } else {
      Step.Entry->deleteBody();
      Step.Entry->setLinkage(GlobalValue::InternalLinkage);
      Builder.SetInsertPoint(ReturnInst::Create(
          K.M.getContext(), BasicBlock::Create(K.M.getContext(), "entry", Step.Entry)));
    }
    Init->Simulated.emitAlways(Builder);
  }
  K.removeDeadFunctions();
}

/// The branch that depends on \p Test alone, and the way that it goes if the flag has \p Contents.
std::pair<BranchInst *, BasicBlock *> followTest(LoadInst &Test, Constant *Contents) {
  const DataLayout &DL = Test.getDataLayout();
  Constant *Known = ConstantFoldLoadFromConst(Contents, Test.getType(), DL);
  for (Instruction *Last = &Test; isa_and_nonnull<ConstantInt>(Known) && Last->hasOneUse();) {
    Instruction *Next = Last->user_back();
    if (auto *Branch = dyn_cast<BranchInst>(Next); Branch && Next->getParent() == Test.getParent())
      return {Branch, Branch->getSuccessor(Known->isZeroValue())};
    SmallVector<Constant *, 2> Operands;
    for (Value *Operand : Next->operands())
      Operands.push_back(Operand == Last ? Known : dyn_cast<Constant>(Operand));
    if (!isa<CastInst, ICmpInst, BinaryOperator>(Next) || is_contained(Operands, nullptr))
      break;
    Known = ConstantFoldInstOperands(Last = Next, Operands, DL);
  }
  return {};
}

/// `if (!Test) { Region } Join:`, where nothing but memory leads from the region to what follows.
/// The test is of the guard of a static local, or of a flag of the program's own.
struct GuardedCode {
  LoadInst *Test;
  SmallSetVector<BasicBlock *, 8> Region;
  BasicBlock *Join;
  const DominatorTree *Tree;

  bool contains(const User &U) const {
    return isa<Instruction>(U) &&
           Region.contains(const_cast<BasicBlock *>(cast<Instruction>(U).getParent()));
  }
  bool precedes(const Instruction &I) const {
    return I.getFunction() == Test->getFunction() &&
           (contains(I) || Tree->dominates(Join, I.getParent()));
  }
  /// Those that only the region uses.
  SmallVector<AllocaInst *, 4> slots() const {
    SmallSetVector<AllocaInst *, 4> Used;
    for (BasicBlock *Block : Region)
      for (Instruction &I : *Block)
        for (Value *Operand : I.operands())
          if (isa<AllocaInst>(Operand))
            Used.insert(cast<AllocaInst>(Operand));
    Used.remove_if([&](AllocaInst *Slot) {
      return !all_of(Slot->users(), [&](User *U) { return contains(*U); });
    });
    return Used.takeVector();
  }
};

std::optional<GuardedCode> guardedCodeOf(LoadInst &Test, GlobalVariable &Flag,
                                         const DominatorTree &Tree) {
  const auto [Branch, First] = followTest(Test, Flag.getInitializer());
  if (!Branch || Test.isVolatile() || !First->getSinglePredecessor())
    return std::nullopt;
  GuardedCode Made = {&Test, {}, Branch->getSuccessor(Branch->getSuccessor(0) == First), &Tree};
  SmallVector<BasicBlock *, 8> Blocks;
  Tree.getDescendants(First, Blocks);
  Made.Region.insert(Blocks.begin(), Blocks.end());
  auto Leaves = [&](BasicBlock *Block) {
    return isa<ReturnInst>(Block->getTerminator()) ||
           any_of(successors(Block), [&](BasicBlock *Next) {
             return Next != Made.Join && !Made.Region.contains(Next);
           });
  };
  if (Blocks.empty() || any_of(Blocks, Leaves) || isa<PHINode>(Made.Join->front()) ||
      !Tree.properlyDominates(Branch->getParent(), Made.Join))
    return std::nullopt;
  return Made;
}

/// Whether no code can get the address of \p Global before one of \p Sites has been passed.
bool isOnlyUsedAfter(GlobalVariable &Global, ArrayRef<GuardedCode> Sites) {
  SmallSetVector<Constant *, 8> Ways;
  Ways.insert(&Global);
  for (size_t Next = 0; Next < Ways.size(); ++Next) {
    if (auto *Symbol = dyn_cast<GlobalValue>(Ways[Next]); Symbol && !Symbol->hasLocalLinkage())
      return false;
    for (User *U : Ways[Next]->users())
      if (auto *I = dyn_cast<Instruction>(U); !I)
        Ways.insert(cast<Constant>(U));
      else if (none_of(Sites, [&](const GuardedCode &Site) { return Site.precedes(*I); }))
        Ways.insert(I->getFunction());
  }
  return true;
}

class GuardEvaluation {
public:
  GuardEvaluation(Kernel &K, StreamCalls &Streams) : K(K), Streams(Streams) {
    for (GlobalValue &Symbol : K.M.global_values())
      All.insert(&Symbol);
  }

  void run() {
    SetVector<GlobalVariable *> Flags;
    for (Function *F : K.functions())
      for (Instruction &I : instructions(F))
        if (auto *Flag = isa<LoadInst>(I) ? dyn_cast<GlobalVariable>(I.getOperand(0)) : nullptr;
            Flag && Flag->hasLocalLinkage() && Flag->hasUniqueInitializer() &&
            !Flag->isConstant() && followTest(cast<LoadInst>(I), Flag->getInitializer()).first)
          Flags.insert(Flag);
    for (GlobalVariable *Flag : Flags)
      evaluateOnce(*Flag);
  }

private:
  /// Inlining and cloning make several sites of one flag. Any of them may be the first to run.
  std::vector<GuardedCode> sitesOf(GlobalVariable &Flag) {
    std::vector<GuardedCode> Sites;
    for (User *U : Flag.users())
      if (auto *Test = dyn_cast<LoadInst>(U))
        if (std::optional<GuardedCode> Site = guardedCodeOf(
                *Test, Flag,
                Trees.try_emplace(Test->getFunction(), *Test->getFunction()).first->second))
          Sites.push_back(std::move(*Site));
    // Through an address that a site kept, other code could clear the flag again.
    auto IsOfSite = [&](Use &U) {
      User *By = U.getUser();
      const Function *Callee = isa<CallBase>(By) ? calleeOf(*cast<CallBase>(By)) : nullptr;
      return (isa<LoadInst>(By) || (isa<StoreInst>(By) && U.getOperandNo() == 1) ||
              (Callee && Callee->getName().starts_with("__cxa_guard_"))) &&
             any_of(Sites,
                    [&](const GuardedCode &Site) { return By == Site.Test || Site.contains(*By); });
    };
    return all_of(Flag.uses(), IsOfSite) ? Sites : std::vector<GuardedCode>();
  }

  void evaluateOnce(GlobalVariable &Flag) {
    const std::vector<GuardedCode> Sites = sitesOf(Flag);
    auto MayRunFirst = [&](GlobalVariable &Global) {
      return &Global == &Flag || (Global.hasLocalLinkage() &&
                                  (isOnlyUsedAfter(Global, Sites) || !mayWrite(All, Global)));
    };
    std::vector<Initialiser> Inits;
    Constant *Last = nullptr;
    for (const GuardedCode &Site : Sites) {
      std::optional<Initialiser> Init = Initialiser::of(K, Streams, Site.Region.front()->front(),
                                                        Site.Join, Site.slots(), MayRunFirst);
      Last = Init ? Init->Done.Written.lookup(&Flag) : nullptr;
      // The simulation constructs streams while the flag is zero.
      if (!Last || (!Init->Done.Deferred.empty() && !Flag.getInitializer()->isNullValue()) ||
          any_of(Sites, [&](auto &Any) { return followTest(*Any.Test, Last).second != Any.Join; }))
        return;
      if (!equal(Inits.emplace_back(std::move(*Init)).Done.Written, Inits.front().Done.Written))
        return;
    }
    if (Sites.empty())
      return;
    Inits.front().Done.Written.erase(&Flag);
    Inits.front().commit();
    SetVector<Function *> Changed;
    for (auto [Site, Init] : zip_equal(Sites, Inits)) {
      Changed.insert(Site.Test->getFunction());
      Init.Simulated.emitOnce(*Site.Test);
      Site.Test->replaceAllUsesWith(ConstantFoldLoadFromConst(Last, Site.Test->getType(), K.DL));
      Site.Test->eraseFromParent();
    }
    for (Function *F : Changed) {
      // To merge blocks would hide the regions of other flags.
      K.run("instsimplify", *F);
      removeUnreachableBlocks(*F);
      Trees.erase(F);
    }
    if (Flag.use_empty())
      Flag.eraseFromParent();
  }

  Kernel &K;
  StreamCalls &Streams;
  SymbolSet All;
  std::map<Function *, DominatorTree> Trees;
};

} // namespace

void evaluateInitialisers(Kernel &K, StreamCalls &Streams) {
  evaluateBeforeMain(K, Streams);
  GuardEvaluation(K, Streams).run();
}

std::vector<StartupStep> startupStepsOf(Module &M) {
  std::vector<StartupStep> Steps;
  GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  if (!List || !List->hasInitializer())
    return Steps;
  for (Value *Item : List->getInitializer()->operands()) {
    auto *Entry =
        isa<ConstantStruct>(Item)
            ? dyn_cast<Function>(cast<User>(Item)->getOperand(1)->stripPointerCastsAndAliases())
            : nullptr;
    if (!Entry || !Entry->getReturnType()->isVoidTy())
      continue;
    // Clang calls one function for each variable.
    auto IsStep = [](const Instruction &I) {
      const auto *Call = dyn_cast<CallInst>(&I);
      return Call && Call->getCalledFunction() && Call->arg_empty();
    };
    if (Entry->size() != 1 || !all_of(drop_end(Entry->front()), IsStep))
      Steps.push_back({Entry, Entry, nullptr});
    else
      for (Instruction &I : drop_end(Entry->front()))
        Steps.push_back({cast<CallInst>(I).getCalledFunction(), Entry, cast<CallInst>(&I)});
  }
  return Steps;
}

std::vector<GlobalVariable *> globalsSetAtStart(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  if (!List)
    return {};
  const SymbolSet Started = symbolsReachedFrom(*List);
  std::vector<GlobalVariable *> Set = variablesIn(Started);
  erase_if(Set, [&](GlobalVariable *Global) {
    return Global->isDeclaration() || !mayWrite(Started, *Global);
  });
  return Set;
}

} // namespace rmstruct
