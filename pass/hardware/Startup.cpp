//===- Startup.cpp - Work out what C++ initialises at run time ------------===//

#include "hardware/Startup.h"

#include "hardware/Inlining.h"
#include "objects/Variables.h"
#include "prepare/Copies.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Evaluator.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace rmstruct {
namespace {

constexpr size_t MaxStartupInstructions = 200'000;

struct Eraser {
  void operator()(Function *F) const { F->eraseFromParent(); }
};
/// A copy of a function to try things on.
using Scratch = std::unique_ptr<Function, Eraser>;

StringRef calleeOf(const Instruction &I) {
  const Function *Callee = isa<CallBase>(I) ? cast<CallBase>(I).getCalledFunction() : nullptr;
  return Callee ? Callee->getName() : "";
}

std::vector<GlobalVariable *> variablesReachedFrom(GlobalValue &Root) {
  std::vector<GlobalVariable *> Found;
  for (GlobalValue *Symbol : symbolsReachedFrom(Root))
    if (auto *Global = dyn_cast<GlobalVariable>(Symbol);
        Global && !Global->isConstant() && !Global->isDeclaration())
      Found.push_back(Global);
  return Found;
}

/// LLVM's evaluator takes neither loops nor volatile accesses.
void straighten(Kernel &K, Function &F) {
  F.removeFnAttr(Attribute::OptimizeNone);
  for (bool Changed = true;
       std::exchange(Changed, false) && F.getInstructionCount() < MaxStartupInstructions;) {
    SmallVector<CallBase *, 16> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction() &&
                                               canClone(*Call->getCalledFunction()) &&
                                               !Kernel::isRecursive(*Call->getCalledFunction()))
        Calls.push_back(Call);
    for (CallBase *Call : Calls)
      if (InlineFunctionInfo Made; InlineFunction(*Call, Made, false, nullptr, false).isSuccess())
        Changed = true;
    dropVolatile(F);
    K.run(Promotion, F);
  }
  {
    const DominatorTree Tree(F);
    const LoopInfo Loops(Tree);
    for (Loop *L : Loops.getLoopsInPreorder())
      markForUnrolling(*L);
  }
  K.run(("loop(loop-unroll-full)," + Promotion).str(), F);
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
    straighten(K, *Copy);
    if (any_of(instructions(*Copy),
               [](const Instruction &Step) { return Step.mayHaveSideEffects(); }))
      return false;
    I.eraseFromParent();
  }
  return true;
}

/// Runs \p Init now, if all the variables that it touches are ones that \p MayTouch.
bool evaluate(Kernel &K, Function &Init, function_ref<bool(GlobalVariable *)> MayTouch) {
  if (!dropRegistrations(K, Init) || !all_of(variablesReachedFrom(Init), MayTouch))
    return false;
  const TargetLibraryInfoImpl Known{Triple(K.M.getTargetTriple())};
  const TargetLibraryInfo Library(Known);
  Evaluator Machine(K.DL, &Library);
  if (Constant *Result = nullptr;
      !Machine.EvaluateFunction(&Init, Result, SmallVector<Constant *, 0>()))
    return false;
  for (auto [Global, Value] : Machine.getMutatedInitializers())
    Global->setInitializer(Value);
  return true;
}

/// Clang calls one function for each variable from each entry of the list.
void evaluateBeforeMain(Kernel &K, GlobalVariable &List) {
  const SetVector<GlobalValue *> Needed = symbolsReachedFrom(*K.Top);
  SmallVector<Function *, 2> Entries;
  for (const Value *Entry : List.getInitializer()->operands())
    if (auto *F = isa<ConstantStruct>(Entry) ? dyn_cast<Function>(cast<User>(Entry)->getOperand(1))
                                             : nullptr)
      Entries.push_back(F);
  for (Function *Entry : Entries) {
    if (Entry->size() != 1)
      continue;
    SetVector<GlobalValue *> Earlier;
    for (Function *Other : Entries)
      if (Other != Entry)
        Earlier.set_union(symbolsReachedFrom(*Other));
    for (Instruction &I : make_early_inc_range(Entry->front())) {
      Function *Init = isa<CallInst>(I) ? cast<CallInst>(I).getCalledFunction() : nullptr;
      if (!Init || !canClone(*Init) || !Init->arg_empty() || !I.use_empty())
        break;
      Scratch Copy;
      if (any_of(variablesReachedFrom(*Init),
                 [&](GlobalVariable *Global) { return Needed.contains(Global); })) {
        Copy.reset(cloneAsInternal(*Init, ".tried"));
        straighten(K, *Copy);
      }
      if (!Copy || !evaluate(K, *Copy, [&](GlobalVariable *Global) {
            return Global->hasLocalLinkage() && !Earlier.contains(Global);
          })) {
        Earlier.set_union(symbolsReachedFrom(*Init));
        continue;
      }
      I.eraseFromParent();
    }
  }
}

/// The code that \p Test of a guard leads to the first time, as a function; null if that code uses
/// anything else of its own function's.
Scratch outline(LoadInst &Test) {
  auto *Compare = Test.hasOneUse() ? dyn_cast<ICmpInst>(Test.user_back()) : nullptr;
  auto *Branch =
      Compare && Compare->hasOneUse() ? dyn_cast<BranchInst>(Compare->user_back()) : nullptr;
  if (!Branch || Compare->getPredicate() != CmpInst::ICMP_EQ ||
      !isa<Constant>(Compare->getOperand(1)) ||
      !cast<Constant>(Compare->getOperand(1))->isNullValue() ||
      !Branch->getSuccessor(0)->getSinglePredecessor())
    return nullptr;
  Function &F = *Test.getFunction();
  SmallVector<BasicBlock *, 8> Region;
  DominatorTree(F).getDescendants(Branch->getSuccessor(0), Region);
  auto IsInside = [&](const Value *V) {
    return isa<Instruction>(V) && is_contained(Region, cast<Instruction>(V)->getParent());
  };

  Scratch Made(Function::Create(FunctionType::get(Type::getVoidTy(F.getContext()), false),
                                GlobalValue::InternalLinkage, "rm_struct.initialise",
                                F.getParent()));
  if (F.hasPersonalityFn())
    Made->setPersonalityFn(F.getPersonalityFn());
  IRBuilder<> Builder(BasicBlock::Create(F.getContext(), "entry", Made.get()));
  ValueToValueMapTy Map;
  for (BasicBlock *Block : Region) {
    if (any_of(successors(Block), [&](BasicBlock *Next) {
          return Next != Branch->getSuccessor(1) && !is_contained(Region, Next);
        }))
      return nullptr;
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
  for (BasicBlock *Block : Region)
    Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", Made.get()));
  Builder.CreateBr(Copies.front());
  Builder.SetInsertPoint(BasicBlock::Create(F.getContext(), "done", Made.get()));
  Map[Branch->getSuccessor(1)] = Builder.CreateRetVoid()->getParent();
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

/// Whether all that \p Init does is to construct streams. If so, it does it to the real objects.
bool openDirectly(Function &Init, const StreamCalls &Streams) {
  SmallVector<std::pair<CallInst *, Function *>, 2> Opens;
  for (Instruction &I : instructions(Init))
    if (const PendingOp *Op =
            isa<CallInst>(I) ? Streams.pendingOf(cast<CallInst>(I).getCalledFunction()) : nullptr;
        Op && Op->Does == StreamOp::Open)
      Opens.emplace_back(cast<CallInst>(&I), Op->Real);
    else if ((I.mayHaveSideEffects() || I.mayReadFromMemory()) && calleeOf(I) != "__cxa_atexit")
      return false;
  for (auto [Call, Real] : Opens)
    Call->setCalledFunction(Real);
  return !Opens.empty();
}

void evaluateGuarded(Kernel &K, const StreamCalls &Streams, LoadInst &Test) {
  auto &Guard = *cast<GlobalVariable>(Test.getPointerOperand());
  Scratch Init = outline(Test);
  if (!Init)
    return;
  dropGuard(*Init, Guard);
  straighten(K, *Init);
  // The guard's symbol ends in the name of its variable, which nothing can have used before.
  auto IsGuarded = [&](GlobalVariable *Global) {
    const Memory *Own = K.Known.find(Global);
    const std::string Name = !Own ? "" : Own->Planned ? Own->Planned->sourceName() : Own->Owner;
    return Own && Own->IsStaticLocal && Guard.getName().contains("E" + utostr(Name.size()) + Name);
  };
  if (openDirectly(*Init, Streams))
    appendToGlobalCtors(K.M, Init.release(), 65535);
  else if (!evaluate(K, *Init, IsGuarded))
    return;
  SmallSetVector<Function *, 2> Guarded;
  for (User *U : to_vector(Guard.users()))
    if (auto *Load = dyn_cast<LoadInst>(U)) {
      Guarded.insert(Load->getFunction());
      Load->replaceAllUsesWith(ConstantInt::get(Load->getType(), 1));
      Load->eraseFromParent();
    }
  for (Function *F : Guarded)
    K.run("instsimplify,simplifycfg", *F);
  if (Guard.use_empty())
    Guard.eraseFromParent();
}

} // namespace

void evaluateInitialisers(Kernel &K, const StreamCalls &Streams) {
  if (GlobalVariable *List = K.M.getNamedGlobal("llvm.global_ctors");
      List && List->hasInitializer())
    evaluateBeforeMain(K, *List);
  std::vector<WeakVH> Tests;
  for (Function *F : K.functions())
    for (Instruction &I : instructions(F))
      if (auto *Guard = isa<LoadInst>(I) ? dyn_cast<GlobalVariable>(I.getOperand(0)) : nullptr;
          Guard && Guard->getName().starts_with("_ZGVZ") && Guard->hasLocalLinkage() &&
          !Guard->isThreadLocal() && I.getType()->isIntegerTy())
        Tests.emplace_back(&I);
  for (Value *Test : Tests)
    if (Test)
      evaluateGuarded(K, Streams, *cast<LoadInst>(Test));
}

std::vector<GlobalVariable *> globalsSetAtStart(Module &M) {
  GlobalVariable *List = M.getNamedGlobal("llvm.global_ctors");
  return List ? variablesReachedFrom(*List) : std::vector<GlobalVariable *>();
}

} // namespace rmstruct
