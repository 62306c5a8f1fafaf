//===- Ports.h - Make a memory of each port -------------------------------===//
//
// The wrapper and the kernel share one global for each port, so that what changes
// a memory changes both sides at once. `Restore` undoes this:
//
//   call @kernel.flat(ptr %in.x, i8 %on)      store i8 %on, @on
//                                             call @kernel.flat()       ; reads @in.x and @on
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_PORTS_PORTS_H
#define RMSTRUCT_HARDWARE_PORTS_PORTS_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Describes the globals and slots that the kernel reaches. \p Pieces are those of \p P.
void describeVariables(Kernel &K, const Plan &P, const MadePieces &Pieces);

/// Leaves the top function without parameters and result: it and the wrapper share memories
/// instead. Returns whether it returned a value.
bool detachPorts(Kernel &K, const Plan &P);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PORTS_PORTS_H
