//===- LocalStreams.cpp - Declare a stream where the source did -----------===//

#include "emit/LocalStreams.h"

#include "emit/Unit.h"
#include "hardware/Kernel.h"
#include "support/Pragmas.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace rmstruct {

static Function *userFunction(User *U) { return cast<Instruction>(U)->getFunction(); }

static void useInstead(GlobalVariable &Fifo, Value &Own, const Function &F) {
  Fifo.replaceUsesWithIf(&Own, [&](Use &U) { return userFunction(U.getUser()) == &F; });
}

/// Gives \p Old a parameter for each of \p Fifos. Its callers then use the globals.
static Function *passFifos(Function &Old, ArrayRef<GlobalVariable *> Fifos) {
  SmallVector<Type *, 8> Types(Old.getFunctionType()->params());
  Types.append(Fifos.size(), Fifos.front()->getType());
  const AttributeList Marks = Old.getAttributes();
  Function *New = moveBody(Old, FunctionType::get(Old.getReturnType(), Types, false));
  New->setAttributes(Marks);
  for (Argument &Kept : Old.args()) {
    New->getArg(Kept.getArgNo())->takeName(&Kept);
    Kept.replaceAllUsesWith(New->getArg(Kept.getArgNo()));
  }
  for (const auto &[Param, Fifo] : zip(drop_begin(New->args(), Old.arg_size()), Fifos)) {
    Param.setName(Fifo->getName());
    useInstead(*Fifo, Param, *New);
  }
  while (!Old.use_empty()) {
    auto *Call = cast<CallInst>(Old.user_back());
    SmallVector<Value *, 8> Arguments(Call->args());
    append_range(Arguments, Fifos);
    CallInst *Made = IRBuilder<>(Call).CreateCall(New, Arguments);
    Made->setCallingConv(New->getCallingConv());
    Call->replaceAllUsesWith(Made);
    Call->eraseFromParent();
  }
  Old.eraseFromParent();
  return New;
}

static SmallVector<CallInst *, 8> operationsOn(Value &Fifo) {
  SmallVector<User *, 16> Users(Fifo.users());
  SmallVector<CallInst *, 8> Calls;
  while (!Users.empty())
    if (User *U = Users.pop_back_val(); isa<CallInst>(U))
      Calls.push_back(cast<CallInst>(U));
    else
      append_range(Users, U->users());
  return Calls;
}

static bool isOpen(const CallInst *Call) { return fifoOperationOf(*Call) == "open"; }

/// The one block that opens \p Fifo, or each FIFO of that array; or null.
static BasicBlock *openerOf(GlobalVariable &Fifo) {
  SmallVector<CallInst *, 8> Opens = operationsOn(Fifo);
  erase_if(Opens, std::not_fn(isOpen));
  return !Opens.empty() &&
                 all_equal(map_range(Opens, [](CallInst *I) { return I->getParent(); })) &&
                 (Opens.size() == 1 || Fifo.getValueType()->isArrayTy())
             ? Opens.front()->getParent()
             : nullptr;
}

/// If one loop's body, or the function's, has the whole life of \p Fifo, a slot takes its place.
/// Of its opening and closing, only one call is left, which stands in that body.
static AllocaInst *declareInScope(GlobalVariable &Fifo, BasicBlock &Opener) {
  Function &F = *Opener.getParent();
  const DominatorTree Tree(F);
  const LoopInfo Loops(Tree);
  const SmallVector<CallInst *, 8> Calls = operationsOn(Fifo);
  CallInst *Open = *find_if(Calls, isOpen);
  Loop *Scope = Loops.getLoopFor(&Opener);
  const BasicBlock *Start = &Opener;
  if (const auto *Element = dyn_cast<GetElementPtrInst>(Open->getArgOperand(0));
      Scope && Element && !Element->hasAllConstantIndices()) {
    Start = Scope->getHeader();
    Scope = Scope->getParentLoop();
  }
  auto IsEnd = [](const CallInst *Call) {
    return isOpen(Call) || fifoOperationOf(*Call) == "close";
  };
  if (any_of(Calls, [&](CallInst *Call) {
        return Call->getFunction() != &F || !Tree.dominates(Start, Call->getParent()) ||
               (Scope && !IsEnd(Call) && !Scope->contains(Call));
      }))
    return nullptr;
  AllocaInst *Slot = Kernel::addSlot(F, Fifo.getValueType());
  setPragmas(*Slot, pragmasOf(Fifo));
  useInstead(Fifo, *Slot, F);
  BasicBlock &Body = Scope ? *Scope->getHeader() : F.getEntryBlock();
  IRBuilder<>(Body.getTerminator()).CreateCall(Open->getCalledFunction(), Slot);
  for (CallInst *Call : Calls)
    if (IsEnd(Call))
      Call->eraseFromParent();
  return Slot;
}

void makeStreamsLocal(Module &M, KernelInterface &Interface) {
  SmallVector<KernelMemory *, 8> Streams;
  for (KernelMemory &Own : Interface.Memories)
    if (Own.IsFifo && isa_and_nonnull<GlobalVariable>(Own.Storage)) {
      convertUsersOfConstantsToInstructions(cast<Constant>(Own.Storage));
      cast<Constant>(Own.Storage)->removeDeadConstantUsers();
      Streams.push_back(&Own);
    }
  Function *Top = M.getFunction(Interface.Top.Symbol);
  DenseMap<Value *, std::string> Owners;
  for (KernelMemory *Own : Streams)
    if (const BasicBlock *Opener = openerOf(*cast<GlobalVariable>(Own->Storage)))
      Owners[Own->Storage] = Opener->getParent()->getName();
  auto IsCalledPlainly = [](const Function &F) {
    return !F.isVarArg() && !F.hasAddressTaken() && all_of(F.users(), IsaPred<CallInst>) &&
           !Kernel::isRecursive(F);
  };
  // Each round takes the FIFOs one call nearer to their owners.
  for (bool Changed = !Streams.empty(); std::exchange(Changed, false);) {
    MapVector<Function *, SmallSetVector<GlobalVariable *, 4>> Needed;
    for (KernelMemory *Own : Streams)
      for (Function *F : map_range(Own->Storage->users(), userFunction))
        if (F != Top && F->getName() != Owners.lookup(Own->Storage))
          Needed[F].insert(cast<GlobalVariable>(Own->Storage));
    for (const auto &[F, Fifos] : Needed)
      if (IsCalledPlainly(*F))
        Changed |= passFifos(*F, Fifos.getArrayRef()) != nullptr;
  }
  SmallSetVector<Function *, 4> Declaring;
  for (KernelMemory *Own : Streams) {
    auto &Fifo = *cast<GlobalVariable>(Own->Storage);
    BasicBlock *Opener = openerOf(Fifo);
    if (AllocaInst *Slot = Opener ? declareInScope(Fifo, *Opener) : nullptr) {
      Own->Storage = Slot;
      Declaring.insert(Slot->getFunction());
    }
  }
  // Loops have constructed and destroyed the arrays.
  FunctionPasses Passes;
  for (Function *F : Declaring)
    Passes.run("adce,loop(loop-deletion)", *F);
}

} // namespace rmstruct
