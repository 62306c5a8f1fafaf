//===- Survey.h - What one walk over each function finds ------------------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_SURVEY_H
#define RMSTRUCT_ANALYSIS_OBJECTS_SURVEY_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// A function is walked when it is first asked about, unless that was done while it was still in
/// the cache from normalising.
class Survey {
public:
  using Symbols = llvm::SmallPtrSet<const llvm::GlobalObject *, 1>;

  void walk(llvm::Function &F);
  /// The stack slots and the allocating calls of \p F, until the next call.
  llvm::ArrayRef<llvm::Instruction *> storageOf(llvm::Function &F);

  /// A `musttail` call in a function that was walked makes \p F share its signature with others.
  bool isTiedByTailCall(const llvm::Function &F) const { return TiedByTailCall.contains(&F); }
  size_t numInstructions() const { return NumInstructions; }

  /// Definitions that the analysis takes for declarations.
  Symbols Omitted;

private:
  std::vector<llvm::Instruction *> Storage;
  /// Where each function's part of `Storage` begins, and its length.
  llvm::DenseMap<const llvm::Function *, std::pair<size_t, size_t>> Walked;
  llvm::SmallPtrSet<const llvm::Function *, 8> TiedByTailCall;
  size_t NumInstructions = 0;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_SURVEY_H
