//===- StockMutations.cpp - The strategies of LLVM's FuzzMutate -----------===//

#include "fuzz/fuzzer/mutate/Mutation.h"
#include "fuzz/fuzzer/mutate/RandomTypes.h"

#include "llvm/FuzzMutate/IRMutator.h"
#include "llvm/FuzzMutate/RandomIRBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace rmstruct {

/// The strategies know nothing of these two rules of the verifier.
static void repair(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && Call->isLifetimeStartOrEnd() && !isa<AllocaInst>(*std::prev(Call->arg_end())))
      Call->eraseFromParent();
    else if (Call && F.getSubprogram() && !Call->getDebugLoc())
      Call->setDebugLoc(DILocation::get(F.getContext(), 0, 0, F.getSubprogram()));
  }
}

template <typename Strategy> static bool applyStrategy(Module &M, Random &Choose) {
  // They also break the structure of exception handling.
  Instruction *Within = anyInstruction(
      M, Choose, [](Instruction &I) { return !I.getFunction()->hasPersonalityFn(); });
  if (!Within)
    return false;
  Function &F = *Within->getFunction();
  RandomTypes Types(M, Choose);
  LLVMContext &Context = M.getContext();
  RandomIRBuilder Builder(static_cast<int>(Choose.bits()),
                          {Type::getInt1Ty(Context), Type::getInt8Ty(Context),
                           Type::getInt32Ty(Context), Type::getInt64Ty(Context),
                           PointerType::get(Context, 0), Types.anyScalar(), Types.anyStruct()});
  Strategy Mutator;
  static_cast<IRMutationStrategy &>(Mutator).mutate(F, Builder);
  repair(F);
  return true;
}

ArrayRef<Mutation> stockMutations() {
  static constexpr Mutation All[] = {
      {"inject-operation", 3, applyStrategy<InjectorIRStrategy>},
      {"delete-instruction", 10, applyStrategy<InstDeleterIRStrategy>},
      {"modify-instruction", 2, applyStrategy<InstModificationIRStrategy>},
      {"insert-call", 2, applyStrategy<InsertFunctionStrategy>},
      {"insert-branches", 2, applyStrategy<InsertCFGStrategy>},
      {"insert-phi", 2, applyStrategy<InsertPHIStrategy>},
      {"sink-value", 3, applyStrategy<SinkInstructionStrategy>},
      {"shuffle-block", 1, applyStrategy<ShuffleBlockStrategy>},
  };
  return All;
}

} // namespace rmstruct
