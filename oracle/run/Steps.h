//===- Steps.h - Compile in a child, or for speed in this process ---------===//
//
// A step is work of a compiler, which may crash or hang, and whose only result is bytes. A fork
// keeps such a failure from the caller, but starts with cold caches and faults in each page that it
// touches, which costs about as much as the work. A process that its parent can replace may take
// that risk itself.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_STEPS_H
#define RMSTRUCT_ORACLE_RUN_STEPS_H

#include "oracle/run/Process.h"

namespace rmstruct {

/// While this is on, a step that crashes or exceeds a limit ends this process. The process is also
/// the warden of its children: it must have no others, and SIGTERM must be what ends it.
void takeStepsHere(bool IsOn);
bool takesStepsHere();

/// Whether a process that took its own steps and ended with \p WaitStatus ran out of time in one.
bool stepRanOutOfTime(int WaitStatus);

/// Runs \p Work under the limits and in the directory of \p Setup. What it returns is the `Reply`.
llvm::Expected<ChildResult> runStep(const ChildSetup &Setup,
                                    llvm::function_ref<std::string()> Work);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_STEPS_H
