//===- Startup.cpp - Work out what C++ initialises at run time ------------===//

#include "hardware/startup/Startup.h"

#include "hardware/fifos/StaticStreams.h"
#include "hardware/startup/Effects.h"
#include "hardware/startup/Evaluation.h"
#include "prepare/Copies.h"
#include "rewrite/Draft.h"
#include "support/SourceNames.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {
namespace {

StringRef calleeOf(const Instruction &I) {
  const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
  return Callee ? Callee->getName() : "";
}

/// Returns whether it has, which takes that no destructor that \p Init registers does anything.
bool dropRegistrations(Kernel &K, Function &Init) {
  for (Instruction &I : make_early_inc_range(instructions(Init))) {
    if (calleeOf(I) != "__cxa_atexit")
      continue;
    auto *Destructor = dyn_cast<Function>(I.getOperand(0));
    if (!Destructor || !canClone(*Destructor) || !I.use_empty())
      return false;
    const Scratch Copy(cloneAsInternal(*Destructor, ".tried"));
    straighten(K.Passes, *Copy);
    if (hasSideEffects(*Copy))
      return false;
    I.eraseFromParent();
  }
  return true;
}

/// What the straight function \p Init does, if it may run at the start as far as each variable that
/// it touches is concerned.
std::optional<Evaluated> evaluateIf(Kernel &K, Function &Init,
                                    function_ref<bool(GlobalVariable &)> MayRunFirst) {
  if (!dropRegistrations(K, Init) ||
      !all_of(variablesIn(symbolsReachedFrom(Init)), [&](GlobalVariable *Global) {
        return Global->hasLocalLinkage() && !Global->isThreadLocal() && MayRunFirst(*Global);
      }))
    return std::nullopt;
  return evaluate(Init);
}

void commit(const Evaluated &Done) {
  for (auto [Global, Value] : Done.Written)
    Global->setInitializer(Value);
}

bool isDeclaredConstant(const Memory *Own) {
  const DIType *Type = Own ? Own->Declared : nullptr;
  while (Type && is_contained({dwarf::DW_TAG_typedef, dwarf::DW_TAG_array_type}, Type->getTag()))
    Type = isa<DIDerivedType>(Type) ? cast<DIDerivedType>(Type)->getBaseType()
                                    : cast<DICompositeType>(Type)->getBaseType();
  return Type && Type->getTag() == dwarf::DW_TAG_const_type;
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
    return !Earlier.contains(&Global) &&
           (isDeclaredConstant(K.Known.find(&Global)) || !mayWrite(Beside, Global));
  };
  for (auto [Number, Step] : enumerate(Steps)) {
    if (Number == 0 || Steps[Number - 1].Entry != Step.Entry) {
      Earlier.clear();
      for (const StartupStep &Other : Steps)
        if (Other.Entry != Step.Entry)
          HasRun(*Other.Code);
    }
    std::optional<Evaluated> Done;
    std::optional<StaticStreams> Simulated;
    // An entry that is also called or listed twice runs again.
    if (canClone(*Step.Code) && Step.Code->arg_empty() && Step.Entry->hasLocalLinkage() &&
        Step.Entry->hasOneLiveUse() && Step.Entry->user_back()->hasOneUse() &&
        any_of(variablesIn(symbolsReachedFrom(*Step.Code)),
               [&](GlobalVariable *Global) { return Needed.contains(Global); })) {
      const Scratch Copy(cloneAsInternal(*Step.Code, ".tried"));
      straighten(K.Passes, *Copy);
      Simulated.emplace(Streams, *Copy);
      Done = evaluateIf(K, *Copy, MayRunFirst);
    }
    if (!Done) {
      HasRun(*Step.Code);
      continue;
    }
    commit(*Done);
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
    Simulated->emitAlways(Builder);
  }
  K.removeDeadFunctions();
}

/// `if (!Test) { Region } Join:`, where nothing but memory leads from the region to what follows.
struct GuardedCode {
  LoadInst *Test;
  SmallSetVector<BasicBlock *, 8> Region;
  BasicBlock *Join;
  std::unique_ptr<DominatorTree> Tree;

  bool contains(const Instruction &I) const {
    return Region.contains(const_cast<BasicBlock *>(I.getParent()));
  }
  bool precedes(const Instruction &I) const {
    return I.getFunction() == Test->getFunction() &&
           (contains(I) || Tree->dominates(Join, I.getParent()));
  }
};

std::optional<GuardedCode> guardedCodeOf(LoadInst &Test) {
  auto *Compare = Test.hasOneUse() ? dyn_cast<ICmpInst>(Test.user_back()) : nullptr;
  auto *Branch =
      Compare && Compare->hasOneUse() ? dyn_cast<BranchInst>(Compare->user_back()) : nullptr;
  if (!Branch || Compare->getPredicate() != CmpInst::ICMP_EQ || !Test.getType()->isIntegerTy() ||
      Compare->getOperand(1) != Constant::getNullValue(Test.getType()) ||
      !Branch->getSuccessor(0)->getSinglePredecessor())
    return std::nullopt;
  GuardedCode Made = {
      &Test, {}, Branch->getSuccessor(1), std::make_unique<DominatorTree>(*Test.getFunction())};
  SmallVector<BasicBlock *, 8> Blocks;
  Made.Tree->getDescendants(Branch->getSuccessor(0), Blocks);
  Made.Region.insert(Blocks.begin(), Blocks.end());
  auto Leaves = [&](BasicBlock *Block) {
    return isa<ReturnInst>(Block->getTerminator()) ||
           any_of(successors(Block), [&](BasicBlock *Next) {
             return Next != Made.Join && !Made.Region.contains(Next);
           });
  };
  if (Blocks.empty() || any_of(Blocks, Leaves) || isa<PHINode>(Made.Join->front()) ||
      !Made.Tree->properlyDominates(Branch->getParent(), Made.Join))
    return std::nullopt;
  return Made;
}

/// The region of \p Site as a function; null if it uses anything else of its own function's.
Scratch outline(const GuardedCode &Site) {
  Function &F = *Site.Test->getFunction();
  auto IsInside = [&](const Value *V) {
    return isa<Instruction>(V) && Site.contains(*cast<Instruction>(V));
  };

  Scratch Made =
      makeScratch(*F.getParent(), FunctionType::get(Type::getVoidTy(F.getContext()), false));
  if (F.hasPersonalityFn())
    Made->setPersonalityFn(F.getPersonalityFn());
  IRBuilder<> Builder(&Made->front());
  ValueToValueMapTy Map;
  for (BasicBlock *Block : Site.Region) {
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands()) {
        if (auto *Slot = dyn_cast<AllocaInst>(Operand);
            Slot && Slot->isStaticAlloca() && all_of(Slot->users(), IsInside))
          Map[Slot] = Map.count(Slot)
                          ? Map.lookup(Slot)
                          : WeakTrackingVH(Builder.CreateAlloca(Slot->getAllocatedType()));
        else if (isa<Argument, Instruction>(Operand) && !IsInside(Operand))
          return nullptr;
      }
  }
  SmallVector<BasicBlock *, 8> Copies;
  for (BasicBlock *Block : Site.Region)
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", Made.get()));
  Builder.CreateBr(Copies.front());
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "done", Made.get()));
  Map[Site.Join] = Builder.CreateRetVoid()->getParent();
  stripDebugInfo(*Made);
  remapInstructionsInBlocks(Copies, Map);
  return Made;
}

/// Leaves \p Init as if no other thread could be there.
void dropGuard(Function &Init, GlobalVariable &Guard) {
  for (Instruction &I : make_early_inc_range(instructions(Init)))
    if (is_contained(I.operand_values(), &Guard)) {
      if (!I.use_empty())
        I.replaceAllUsesWith(ConstantInt::get(I.getType(), isa<CallBase>(I)));
      I.eraseFromParent();
    }
}

/// Null unless the code of \p Site stands on its own.
Scratch straightCodeOf(Kernel &K, const GuardedCode &Site) {
  Scratch Init = outline(Site);
  if (Init) {
    dropGuard(*Init, *cast<GlobalVariable>(Site.Test->getPointerOperand()));
    straighten(K.Passes, *Init);
  }
  return Init;
}

void skip(Kernel &K, LoadInst &Test) {
  Function &F = *Test.getFunction();
  Test.replaceAllUsesWith(ConstantInt::get(Test.getType(), 1));
  Test.eraseFromParent();
  K.run("instsimplify,simplifycfg", F);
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

/// Inlining and cloning make several sites of one guard. Any of them may be the first to run.
void evaluateGuarded(Kernel &K, StreamCalls &Streams, GlobalVariable &Guard) {
  std::vector<GuardedCode> Sites;
  for (User *U : Guard.users())
    if (auto *Test = dyn_cast<LoadInst>(U))
      if (std::optional<GuardedCode> Site = guardedCodeOf(*Test))
        Sites.push_back(std::move(*Site));
  auto IsOfSite = [&](User *U) {
    return isa<Instruction>(U) && any_of(Sites, [&](const GuardedCode &Site) {
             return U == Site.Test || Site.contains(*cast<Instruction>(U));
           });
  };
  if (Sites.empty() || !Guard.getInitializer()->isNullValue() || !all_of(Guard.users(), IsOfSite))
    return;
  SymbolSet All;
  for (GlobalValue &Symbol : K.M.global_values())
    All.insert(&Symbol);
  std::optional<Evaluated> Agreed;
  std::deque<StaticStreams> Simulated;
  for (const GuardedCode &Site : Sites) {
    const Scratch Init = straightCodeOf(K, Site);
    if (!Init)
      return;
    All.insert(Init.get());
    Simulated.emplace_back(Streams, *Init);
    const std::optional<Evaluated> Done = evaluateIf(K, *Init, [&](GlobalVariable &Global) {
      return isOnlyUsedAfter(Global, Sites) || !mayWrite(All, Global);
    });
    if (!Done || (Agreed && Agreed != Done))
      return;
    Agreed = Done;
  }
  commit(*Agreed);
  for (auto [Site, Own] : zip_equal(Sites, Simulated))
    Own.emitOnce(*Site.Test);
  const SmallVector<WeakVH, 2> Tests(
      map_range(Sites, [](const GuardedCode &Site) { return WeakVH(Site.Test); }));
  for (Value *Test : Tests)
    if (Test)
      skip(K, *cast<LoadInst>(Test));
  if (Guard.use_empty())
    Guard.eraseFromParent();
}

/// The loads in the kernel of the guards of its static locals.
std::vector<WeakVH> guardTestsOf(Kernel &K) {
  std::vector<WeakVH> Tests;
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      if (auto *Guard = isa<LoadInst>(I) ? dyn_cast<GlobalVariable>(I.getOperand(0)) : nullptr;
          Guard && Guard->getName().starts_with("_ZGVZ") && Guard->hasLocalLinkage() &&
          !Guard->isThreadLocal())
        Tests.emplace_back(&I);
  return Tests;
}

} // namespace

void evaluateInitialisers(Kernel &K, StreamCalls &Streams) {
  evaluateBeforeMain(K, Streams);
  for (const WeakVH &Test : guardTestsOf(K))
    if (Test)
      evaluateGuarded(K, Streams, *cast<GlobalVariable>(cast<LoadInst>(Test)->getPointerOperand()));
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
