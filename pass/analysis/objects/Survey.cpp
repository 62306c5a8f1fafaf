//===- Survey.cpp - What one walk over each function finds ----------------===//

#include "analysis/objects/Survey.h"

#include "analysis/objects/Library.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rmstruct {

void Survey::walk(Function &F) {
  const size_t First = Storage.size();
  for (Instruction &I : instructions(F)) {
    ++NumInstructions;
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call ? heapCallOf(*Call).allocates() : isa<AllocaInst>(I))
      Storage.push_back(&I);
    if (!Call || !Call->isMustTailCall())
      continue;
    TiedByTailCall.insert(&F);
    for (Value *Operand : Call->operands())
      if (auto *Callee = dyn_cast<Function>(Operand))
        TiedByTailCall.insert(Callee);
  }
  Walked[&F] = {First, Storage.size() - First};
}

ArrayRef<Instruction *> Survey::storageOf(Function &F) {
  if (!Walked.contains(&F))
    walk(F);
  const auto [First, Count] = Walked[&F];
  return ArrayRef(Storage).slice(First, Count);
}

} // namespace rmstruct
