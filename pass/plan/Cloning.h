//===- Cloning.h - Give callers that disagree a function each -------------===//

#ifndef RMSTRUCT_PLAN_CLONING_H
#define RMSTRUCT_PLAN_CLONING_H

#include "analysis/representation/View.h"
#include "prepare/Copies.h"

namespace rmstruct {

/// Clones may add a fixed number of instructions, and a quarter of the module's.
class CloneBudget {
public:
  explicit CloneBudget(const llvm::Module &M) : Uncounted(&M) {}

  /// Returns false if a copy of \p F is more than is left.
  bool spendOn(const llvm::Function &F);

private:
  /// The module is counted only when the fixed part has run out, which is rare.
  const llvm::Module *Uncounted;
  size_t Left = 20000;
};

/// Gives each call of a wrapper around `malloc` or its kin a copy, so that what it allocates is a
/// variable of its own, with a type of its own. Copies that end up alike are removed later.
std::vector<Clone> cloneAllocators(llvm::Module &M, const llvm::Function *Top, CloneBudget &Budget);

/// Clones the functions through whose parameters unlike layouts reach a conflict of \p R, and
/// those whose fixed signature is one.
std::vector<Clone> cloneForConflicts(const Round &R, const llvm::Function *Top,
                                     CloneBudget &Budget);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_CLONING_H
