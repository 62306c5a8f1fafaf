//===- Substitution.h - Calls that go to generated functions, on trial ----===//

#ifndef RMSTRUCT_LOWER_SUBSTITUTION_H
#define RMSTRUCT_LOWER_SUBSTITUTION_H

#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

/// Some calls of the C library that now go to functions with the same arguments and behaviour.
class Substitution {
public:
  void redirect(llvm::CallBase &Call, llvm::Function &To);
  /// \p Symbol exists only for these calls.
  template <typename Kind> Kind &own(Kind &Symbol) {
    Symbols.push_back(&Symbol);
    return Symbol;
  }
  /// Leaves the module as it was. No function may have been cloned in between.
  void undo();
  /// The storage of the variables that this is meant to split.
  llvm::SmallVector<llvm::Value *, 2> Served;

private:
  struct Original {
    llvm::CallBase *Call;
    llvm::FunctionCallee Callee;
    llvm::AttributeList Attributes;
  };

  llvm::SmallVector<Original, 1> Originals;
  llvm::SmallVector<llvm::GlobalValue *, 1> Symbols;
};

/// Some ABIs widen a narrow integer argument as its attributes say.
void keepExtensions(const llvm::CallBase &Old, llvm::CallBase &New);

/// Whether \p M calls one of the well-known functions that start a thread.
bool startsThreads(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_SUBSTITUTION_H
