//===- IndexRanges.h - The values that an index or a length can have ------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_INDEXRANGES_H
#define RMSTRUCT_ANALYSIS_GRAPH_INDEXRANGES_H

#include "layout/Offset.h"

#include "llvm/IR/Instruction.h"

#include <memory>

namespace rmstruct {

class Variables;

/// Keeps LLVM's analyses for one function at a time, so ask for those of one function together.
class IndexRanges {
public:
  IndexRanges(const llvm::DataLayout &DL, const Variables &Vars);
  ~IndexRanges();

  /// \p At is null in a constant. Only a tight range looks at branches and loops.
  Offset valuesOf(llvm::Value *Index, llvm::Instruction *At, bool NeedsTightRange);
  /// The number of bytes \p Length, as it can be at \p At.
  Offset lengthOf(llvm::Value *Length, llvm::Instruction &At);
  /// Must come before the module's instructions change.
  void forget();

private:
  class Analyses;

  const llvm::DataLayout &DL;
  const Variables &Vars;
  std::unique_ptr<Analyses> Current;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_INDEXRANGES_H
