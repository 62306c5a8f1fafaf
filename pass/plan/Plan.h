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
  /// Collects the normalised \p M, and finds where each pointer can point. A lowering reads its
  /// proof off that: the answers are facts about the program, so they outlast any change that keeps
  /// its behaviour. One that asks about each variable at each pointer needs \p KeepsApart.
  Plan(llvm::Module &M, TypeShapes &Types, const Options &Opts, const TopFunction &Top,
       Survey Walk = {}, bool KeepsApart = false);

  /// Decides all the rest. The module must be as it was collected.
  void settle();

  llvm::Module &M;
  TypeShapes &Types;
  Variables Vars;
  const TopFunction &Top;
  Addresses Routes;
  FlowGraph Graph;
  KernelUses Uses;
  std::deque<Signature> Signatures;
  std::vector<Clone> Clones;
  /// Instructions that must lose their poison flags.
  llvm::SmallVector<llvm::Instruction *, 0> Flagged;

  const Round &round() const { return Final; }
  /// The pointer that \p Address is, or is computed from.
  const Pointer &baseOf(llvm::Value *Address);
  /// The pointers that would be handles if all their targets were pools. It takes the place of
  /// `settle`.
  llvm::ArrayRef<NodeId> findUnnumbered();
  /// The view that has a lane for each piece of \p Var; null if it stays in one piece.
  const View *piecesOf(const Variable &Var) const;
  const PortUsage &useOf(const TopPort &Port) const { return Uses.Ports[&Port - Top.Ports.data()]; }

private:
  void planOpenIslands();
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
