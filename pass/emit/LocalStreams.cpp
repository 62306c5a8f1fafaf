//===- LocalStreams.cpp - Declare a stream where the source did -----------===//

#include "emit/LocalStreams.h"

#include "emit/Unit.h"
#include "hardware/Kernel.h"
#include "support/Pragmas.h"

#include "llvm/Analysis/CFG.h"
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

/// The one function that opens and closes \p Fifo, if it does so once in each call.
static Function *ownerOf(GlobalVariable &Fifo) {
  SmallVector<User *, 16> Users(Fifo.users());
  SmallVector<Instruction *, 4> Ends;
  while (!Users.empty())
    if (auto *I = cast<Instruction>(Users.pop_back_val()); isa<GetElementPtrInst>(I))
      append_range(Users, I->users());
    else if (is_contained({"open", "close"}, fifoOperationOf(*I)))
      Ends.push_back(I);
  const auto Opens = count_if(Ends, [](Instruction *I) { return fifoOperationOf(*I) == "open"; });
  auto IsRepeated = [](Instruction *I) {
    SmallVector<BasicBlock *, 4> Next(successors(I->getParent()));
    return isa<GlobalVariable>(I->getOperand(0)) && !Next.empty() &&
           isPotentiallyReachableFromMany(Next, I->getParent(), nullptr);
  };
  return Opens == 1 && none_of(Ends, IsRepeated) && all_equal(map_range(Ends, userFunction))
             ? userFunction(Ends.front())
             : nullptr;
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
    if (const Function *Owner = ownerOf(*cast<GlobalVariable>(Own->Storage)))
      Owners[Own->Storage] = Owner->getName();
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
  for (KernelMemory *Own : Streams) {
    auto &Fifo = *cast<GlobalVariable>(Own->Storage);
    Function *Owner = M.getFunction(Owners.lookup(&Fifo));
    if (!Owner || any_of(Fifo.users(), [&](User *U) { return userFunction(U) != Owner; }))
      continue;
    AllocaInst *Slot = Kernel::addSlot(*Owner, Fifo.getValueType());
    setPragmas(*Slot, pragmasOf(Fifo));
    useInstead(Fifo, *Slot, *Owner);
    Own->Storage = Slot;
  }
}

} // namespace rmstruct
