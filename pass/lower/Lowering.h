//===- Lowering.h - Plan, and lower what the plan has had to pack ---------===//
//
// Most modules are planned once. If the plan packs a variable for a reason that a
// substitution can remove, those are made and the module is planned again. One that
// does not get its variables split is undone, so it never costs anything.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_LOWERING_H
#define RMSTRUCT_LOWER_LOWERING_H

#include "lower/GlobalStrings.h"
#include "lower/Pools.h"
#include "lower/VirtualCalls.h"
#include "plan/Plan.h"
#include "report/Report.h"

namespace rmstruct {

class Lowering {
public:
  /// Lowers what must come before `normalise`.
  Lowering(llvm::Module &M, TypeShapes &Types, const Options &Opts, Preparation Prepare);

  /// The plan for the normalised module, which lives as long as this.
  Plan &plan(const TopFunction &Top, Survey Begun);
  /// Comes before the rewrite, which removes the calls that the pools have taken over.
  void describePools(Report &Done) const;
  /// Comes after the rewrite.
  void finish(Report &Done, const MadePieces &Pieces);

private:
  void planAgain(const TopFunction &Top);
  void dropPlan();
  bool wantsPools() const;
  void substitute(const TopFunction &Top, bool OfRecords, const GlobalShapes &WithStrings,
                  bool OfNodes);
  /// These return whether there was any, and then leave no plan.
  bool undoUseless();
  bool endRehearsal();
  void refineReasons();

  llvm::Module &M;
  TypeShapes &Types;
  const Options &Opts;
  const bool HasClassTags;
  /// Only pools make it stale: no other substitution touches a slot or an allocation.
  Survey Walk;
  std::optional<Variables> Vars;
  std::optional<Plan> Planned;
  std::vector<Clone> Allocators;
  std::vector<Substitution> RecordCalls;
  std::vector<PoolGroup> Groups;
  /// Why the pool of an allocation was packed, and so given up.
  llvm::DenseMap<const llvm::Value *, std::pair<Reason, llvm::WeakVH>> PoolFailures;
  /// What else has packed a variable for which a library call would have been lowered.
  decltype(PoolFailures) RecordFailures;
};

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_LOWERING_H
