//===- Evaluation.cpp - Work out at compile time what a function does -----===//

#include "hardware/startup/Evaluation.h"

#include "hardware/Inlining.h"
#include "prepare/Copies.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace rmstruct {

static constexpr size_t MaxEvaluatedInstructions = 200'000;

Scratch makeScratch(Module &M, FunctionType *Type) {
  Scratch Made(Function::Create(Type, GlobalValue::InternalLinkage, "rm_struct.tried", M));
  BasicBlock::Create(M.getContext(), "entry", Made.get());
  return Made;
}

void straighten(FunctionPasses &Passes, Function &F, function_ref<bool(CallBase &)> Replace) {
  F.removeFnAttr(Attribute::OptimizeNone);
  for (bool Changed = true;
       std::exchange(Changed, false) && F.getInstructionCount() < MaxEvaluatedInstructions;) {
    SmallVector<CallBase *, 16> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I); Call && Call->getCalledFunction())
        Calls.push_back(Call);
    for (CallBase *Call : Calls) {
      const Function &Callee = *Call->getCalledFunction();
      InlineFunctionInfo Made;
      Changed |= (Replace && Replace(*Call)) ||
                 (canClone(Callee) && !Kernel::isRecursive(Callee) &&
                  InlineFunction(*Call, Made, false, nullptr, false).isSuccess());
    }
    dropVolatile(F);
    Passes.run(Promotion, F);
  }
  {
    const DominatorTree Tree(F);
    const LoopInfo Loops(Tree);
    for (Loop *L : Loops.getLoopsInPreorder())
      markForUnrolling(*L);
  }
  Passes.run(("loop(loop-unroll-full)," + Promotion).str(), F);
}

bool hasSideEffects(const Function &F) {
  return any_of(instructions(F), std::mem_fn(&Instruction::mayHaveSideEffects));
}

} // namespace rmstruct
