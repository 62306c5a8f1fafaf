//===- Obstacles.h - Find what a synthesis tool could not map -------------===//
//
// These read the code, and do not rely on what the other passes believe they did.
// Simulation code is no obstacle.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_OBSTACLES_H
#define RMSTRUCT_HARDWARE_OBSTACLES_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// While globals stand in for ports: widths, extents and the form of each access.
void checkMemories(Kernel &K);
/// At the end: the scalars that are not in registers, and the calls without a body. Lists the
/// operators among those.
void checkRegistersAndCalls(Kernel &K);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_OBSTACLES_H
