//===- Phases.h - The result of each phase as text ------------------------===//

#ifndef RMSTRUCT_PLAN_PHASES_H
#define RMSTRUCT_PLAN_PHASES_H

#include "plan/Plan.h"

namespace rmstruct {

inline constexpr llvm::StringLiteral PhaseNames[] = {"objects",        "graph",    "pointsto",
                                                     "representation", "liveness", "plan"};

/// Runs the phases up to the one that \p Phase names on the normalised \p M, and prints what that
/// one finds. All but the plan itself work on the shapes as they are declared.
void printPhase(llvm::raw_ostream &OS, llvm::StringRef Phase, llvm::Module &M, const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_PLAN_PHASES_H
