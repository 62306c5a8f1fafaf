//===- Substitution.h - Calls that go to generated functions, on trial ----===//

#ifndef RMSTRUCT_LOWER_SUBSTITUTION_H
#define RMSTRUCT_LOWER_SUBSTITUTION_H

#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

/// Some calls of the C library that now go to functions of the same type and behaviour.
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
    llvm::Value *Callee;
    llvm::AttributeList Attributes;
  };

  llvm::SmallVector<Original, 1> Originals;
  llvm::SmallVector<llvm::GlobalValue *, 1> Symbols;
};

/// Whether \p M calls one of the well-known functions that start a thread.
bool startsThreads(const llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_SUBSTITUTION_H
