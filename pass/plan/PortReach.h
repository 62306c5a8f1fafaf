//===- PortReach.h - How far a kernel reaches into its ports --------------===//

#ifndef RMSTRUCT_PLAN_PORTREACH_H
#define RMSTRUCT_PLAN_PORTREACH_H

#include "plan/Plan.h"

namespace rmstruct {

/// The bytes of a port, from its start, that \p Steps from \p T can touch.
Interval possibleReach(const Target &T, const AccessPath &Steps, const Offset &Length);

/// Visits each target of each of \p Accesses that goes through a pointer, with the path from there.
void forEachTargetOf(const Round &R, llvm::ArrayRef<Access> Accesses,
                     llvm::function_ref<void(const Access &, const Target &, LazyPath)> Visit);

/// A byte offset from \p Param that every call of its function uses.
int64_t certainOffset(llvm::Argument &Param);

/// A pointer that a counted loop steps, as it is in the last turn that runs the body.
struct LastStep {
  llvm::PHINode *Pointer;
  llvm::Value *Base;
  /// The least that it can be from `Base`.
  int64_t Offset;
  /// How far it is from its first value, wherever that was; 0 if that is not known.
  int64_t Span;
  /// The most turns that the loop takes; 0 if that is not known.
  int64_t MaxTurns;
};

/// Points-to takes such a pointer to have no bound.
llvm::SmallVector<LastStep, 2> lastStepsIn(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PORTREACH_H
