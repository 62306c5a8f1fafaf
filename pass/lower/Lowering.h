//===- Lowering.h - Put other code in the place of what the plan would pack ===//
//
// Each lowering keeps the program's behaviour whatever is decided afterwards, so
// none is ever undone. All are chosen on one analysis, and if there is none, that
// goes on to become the plan.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_LOWER_LOWERING_H
#define RMSTRUCT_LOWER_LOWERING_H

#include "lower/Pools.h"

namespace rmstruct {

struct LoweredModule {
  /// Collected, and not yet settled.
  std::unique_ptr<Plan> Planned;
  std::vector<Pool> Pools;
};

/// Lowers the library calls and the heap nodes of the normalised \p M.
LoweredModule lowerCallsAndNodes(llvm::Module &M, TypeShapes &Types, const Options &Opts,
                                 const TopFunction &Top, const Survey &Walk);

/// Gives each packed variable of the settled \p P the reason that a lowering has for it.
void refineReasons(Plan &P, const Options &Opts);

} // namespace rmstruct

#endif // RMSTRUCT_LOWER_LOWERING_H
