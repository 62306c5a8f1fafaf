//===- Restore.h - Turn stand-in globals into slots and parameters --------===//

#ifndef RMSTRUCT_HARDWARE_PORTS_RESTORE_H
#define RMSTRUCT_HARDWARE_PORTS_RESTORE_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// Each memory that a global stands for goes back to the function that owns it, and is passed down
/// from there. A helper takes a scalar as a value, and returns all that it changes in one integer.
/// The top function returns a single result if it \p Returns. Gives the ports of each function.
std::vector<FunctionInterface> restoreParameters(Kernel &K, bool Returns);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PORTS_RESTORE_H
