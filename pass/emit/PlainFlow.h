//===- PlainFlow.h - Give branches and loops the shapes of source ---------===//
//
// Clang leaves a scope through a block that asks where to go on, and loops over an
// array with a test at the bottom. Source has `break`, `return` and `for`:
//
//   loop: %i = phi [ 0, ... ], [ %next, %loop ]      head: %i = phi ...
//     ...                                       ->     br (%i < 4), %body, %done
//     br (4 * %next == 16), %done, %loop             body: ...
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_PLAINFLOW_H
#define RMSTRUCT_EMIT_PLAINFLOW_H

#include "llvm/IR/Function.h"

namespace rmstruct {

/// Leaves no switch, no test whose answer a path has just set, and no result that is only returned.
void straightenBranches(llvm::Function &F);

/// Gives each loop one latch. One with a constant trip count tests a counter at its top.
void shapeLoops(llvm::Function &F);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_PLAINFLOW_H
