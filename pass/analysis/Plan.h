//===- Plan.h - Everything that is decided before the rewrite -------------===//

#ifndef RMSTRUCT_ANALYSIS_PLAN_H
#define RMSTRUCT_ANALYSIS_PLAN_H

#include "analysis/Cloning.h"
#include "analysis/Signatures.h"

namespace rmstruct {

/// Plans in rounds. A round that has conflicts clones functions, or else merges or packs the
/// variables at fault; the first round without one is the plan. Apart from the clones, and facts
/// noted as attributes, the module is not changed.
class Plan {
public:
  Plan(llvm::Module &M, TypeShapes &Types, Variables &Vars, const TopFunction &Top);

  llvm::Module &M;
  TypeShapes &Types;
  Variables &Vars;
  const TopFunction &Top;
  Addresses Routes;
  FlowGraph Graph;
  std::deque<Signature> Signatures;
  std::vector<Clone> Clones;
  /// Instructions that must lose their poison flags.
  llvm::SmallVector<llvm::Instruction *, 0> Flagged;

  const Round &round() const { return *Final; }
  /// The view that has a lane for each piece of \p Var; null if it stays in one piece.
  const View *piecesOf(const Variable &Var) const;

private:
  bool tryRound(unsigned Number);
  bool cloneFunctions();
  void collectWith(llvm::ArrayRef<Clone> Added);
  void coarsen(bool OnlyPacking);
  void packAllShared();

  std::unique_ptr<Round> Final;
  size_t CloneBudget;
};

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_PLAN_H
