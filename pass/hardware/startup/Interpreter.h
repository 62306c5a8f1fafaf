//===- Interpreter.h - Run a part of the program at compile time ----------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_INTERPRETER_H
#define RMSTRUCT_HARDWARE_STARTUP_INTERPRETER_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

struct Evaluated {
  /// Null if nothing is returned.
  llvm::Constant *Result = nullptr;
  /// The variables that it reads or writes, and the last values of those that it writes.
  llvm::SetVector<llvm::GlobalVariable *> Touched;
  llvm::MapVector<llvm::GlobalVariable *, llvm::Constant *> Written;
  /// The calls that it has left out, in their order.
  std::vector<std::pair<llvm::Function *, std::vector<llvm::Value *>>> Deferred;
};

struct EvaluationRules {
  /// Whether to leave out a call that has no body and no result.
  llvm::function_ref<bool(llvm::CallBase &)> Defers = nullptr;
  /// Whether a function is volatile only so that one version serves all objects, as the members of
  /// a class with a width are.
  llvm::function_ref<bool(const llvm::Function &)> IgnoresVolatile = nullptr;
};

/// What the code from \p First on does until it reaches \p End or returns, if each variable still
/// has its initial value. Nothing if that depends on anything else, or takes too long. Of its own
/// function it can use only the \p Slots. The module does not change.
std::optional<Evaluated> evaluate(llvm::Instruction &First, const llvm::BasicBlock *End = nullptr,
                                  llvm::ArrayRef<llvm::AllocaInst *> Slots = {},
                                  EvaluationRules Rules = {});

inline std::optional<Evaluated> evaluate(llvm::Function &F) { return evaluate(F.front().front()); }

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_INTERPRETER_H
