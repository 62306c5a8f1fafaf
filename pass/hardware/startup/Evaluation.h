//===- Evaluation.h - Work out at compile time what a function does -------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_EVALUATION_H
#define RMSTRUCT_HARDWARE_STARTUP_EVALUATION_H

#include "hardware/startup/Interpreter.h"
#include "support/Passes.h"

#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

struct FunctionEraser {
  void operator()(llvm::Function *F) const { F->eraseFromParent(); }
};
/// A function to try things on.
using Scratch = std::unique_ptr<llvm::Function, FunctionEraser>;

/// It has one block, which is empty.
Scratch makeScratch(llvm::Module &M, llvm::FunctionType *Type);

/// Inlines all that \p F calls and unrolls its loops, as far as a limit on its size allows. A call
/// for which \p Replace returns true has been dealt with by that.
void straighten(FunctionPasses &Passes, llvm::Function &F,
                llvm::function_ref<bool(llvm::CallBase &)> Replace = nullptr);

bool hasSideEffects(const llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_EVALUATION_H
