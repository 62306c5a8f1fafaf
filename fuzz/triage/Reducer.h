//===- Reducer.h - Shrink a module while it shows its fault ---------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_REDUCER_H
#define RMSTRUCT_FUZZ_TRIAGE_REDUCER_H

#include "fuzz/triage/Checker.h"

namespace rmstruct {

/// Replaces `Case.Reduced` and its bench with the smallest found within \p Seconds whose fault
/// `lli` confirms, and notes in `Case.Info` how that went.
llvm::Error reduceModule(const Checker &Tools, Evidence &Case, double Seconds);

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_REDUCER_H
