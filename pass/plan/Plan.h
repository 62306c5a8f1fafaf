//===- Plan.h - Everything that is decided before the rewrite -------------===//

#ifndef RMSTRUCT_PLAN_PLAN_H
#define RMSTRUCT_PLAN_PLAN_H

#include "analysis/interface/Signatures.h"
#include "analysis/liveness/Usage.h"
#include "plan/Cloning.h"
#include "plan/PortUses.h"

namespace rmstruct {

/// Plans in rounds. A round that has conflicts clones functions, or else merges or packs the
/// variables at fault. The islands that this changes are planned again, until none has a conflict.
/// Apart from the clones, the module is not changed.
class Plan {
public:
  Plan(llvm::Module &M, TypeShapes &Types, Variables &Vars, const TopFunction &Top);

  llvm::Module &M;
  TypeShapes &Types;
  Variables &Vars;
  const TopFunction &Top;
  Addresses Routes;
  FlowGraph Graph;
  KernelUses Uses;
  std::deque<Signature> Signatures;
  std::vector<Clone> Clones;
  /// Instructions that must lose their poison flags.
  llvm::SmallVector<llvm::Instruction *, 0> Flagged;

  const Round &round() const { return Final; }
  /// The view that has a lane for each piece of \p Var; null if it stays in one piece.
  const View *piecesOf(const Variable &Var) const;
  const PortUsage &useOf(const TopPort &Port) const { return Uses.Ports[&Port - Top.Ports.data()]; }

private:
  void planIslands(Region Part);
  void findConflicts(Round &R) const;
  /// Returns the seeds of the islands that have changed.
  Seeds settleConflicts();
  /// Returns the variables that were at fault.
  llvm::SmallVector<const Variable *, 0> resolveConflicts(const Round &R, Seeds &Changed);

  Round Final;
  CloneBudget Budget;
  unsigned RoundsWithConflicts = 0;
};

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PLAN_H
