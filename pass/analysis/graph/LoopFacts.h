//===- LoopFacts.h - Scalar evolution, without a pass manager -------------===//

#ifndef RMSTRUCT_ANALYSIS_GRAPH_LOOPFACTS_H
#define RMSTRUCT_ANALYSIS_GRAPH_LOOPFACTS_H

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

namespace rmstruct {

/// It must not outlive a change to its function.
struct LoopFacts {
  explicit LoopFacts(llvm::Function &F)
      : Target(llvm::Triple(F.getParent()->getTargetTriple())), Library(Target), Assumptions(F),
        Tree(F), Loops(Tree), Evolution(F, Library, Assumptions, Tree, Loops) {}

  llvm::TargetLibraryInfoImpl Target;
  llvm::TargetLibraryInfo Library;
  llvm::AssumptionCache Assumptions;
  llvm::DominatorTree Tree;
  llvm::LoopInfo Loops;
  llvm::ScalarEvolution Evolution;
};

/// Whether a loop is left on \p Condition.
inline bool endsLoop(llvm::Instruction &Condition) {
  const llvm::DominatorTree Tree(*Condition.getFunction());
  const llvm::LoopInfo Loops(Tree);
  return llvm::any_of(Condition.users(), [&](llvm::User *U) {
    const auto *Branch = llvm::dyn_cast<llvm::BranchInst>(U);
    const llvm::Loop *Around = Branch ? Loops.getLoopFor(Branch->getParent()) : nullptr;
    return Around && Around->isLoopExiting(Branch->getParent());
  });
}

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_GRAPH_LOOPFACTS_H
