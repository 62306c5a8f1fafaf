//===- Observers.h - Code that may look at any memory of the program ------===//

#ifndef RMSTRUCT_ANALYSIS_OBJECTS_OBSERVERS_H
#define RMSTRUCT_ANALYSIS_OBJECTS_OBSERVERS_H

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstrTypes.h"

namespace rmstruct {

/// Whether a call of \p F runs the very body that this module has, which can be given checks; or
/// does so once \p F is internal.
bool runsOwnBody(const llvm::Function &F);

/// Whether \p Call, which runs no body of this module's, keeps to the memory that its arguments
/// point to and to its own, calls only what it is passed, and neither exits nor jumps away.
bool keepsToItsArguments(const llvm::CallBase &Call, const llvm::TargetLibraryInfoImpl &Library);

/// Whether another thread may learn by \p I that it can look at what this one has written.
bool synchronisesThreads(const llvm::Instruction &I);

} // namespace rmstruct

#endif // RMSTRUCT_ANALYSIS_OBJECTS_OBSERVERS_H
