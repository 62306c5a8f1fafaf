//===- LoopFacts.h - Scalar evolution, without a pass manager -------------===//

#ifndef RMSTRUCT_GRAPH_LOOPFACTS_H
#define RMSTRUCT_GRAPH_LOOPFACTS_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace rmstruct {

/// It must not outlive a change to its function.
struct LoopFacts {
  LoopFacts(llvm::Function &F, const llvm::TargetLibraryInfoImpl &Known,
            llvm::AssumptionCache &Assumptions)
      : Library(Known), Tree(F), Loops(Tree), Evolution(F, Library, Assumptions, Tree, Loops) {}

  llvm::TargetLibraryInfo Library;
  llvm::DominatorTree Tree;
  llvm::LoopInfo Loops;
  llvm::ScalarEvolution Evolution;
};

} // namespace rmstruct

#endif // RMSTRUCT_GRAPH_LOOPFACTS_H
