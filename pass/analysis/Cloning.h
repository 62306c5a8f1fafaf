//===- Cloning.h - Give callers that disagree a function each -------------===//

#ifndef RMSTRUCT_ANALYSIS_CLONING_H
#define RMSTRUCT_ANALYSIS_CLONING_H

#include "analysis/View.h"

namespace rmstruct {

struct Clone {
  llvm::Function *Original;
  llvm::Function *Copy;
};

/// Gives each call of a wrapper around `malloc` or its kin a copy, so that what it allocates is a
/// variable of its own, with a type of its own. Copies that end up alike are removed later.
std::vector<Clone> cloneAllocators(llvm::Module &M, const llvm::Function *Top, size_t &Budget);

/// Clones the functions through whose parameters unlike layouts reach a conflict of \p R, and
/// those whose fixed signature is one. Takes the instructions that it adds from \p Budget.
/// If anything is returned, the flow graph is stale.
std::vector<Clone> cloneForConflicts(const Round &R, const llvm::Function *Top, size_t &Budget);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_CLONING_H
