//===- Restore.h - Turn stand-in globals into slots and parameters --------===//
//
// No stand-in is left. A scalar travels by value only if its address goes nowhere
// else, and no jump can lose what a helper has written to it:
//
//   define void @step()                       define i32 @step(ptr noalias %in.x, i32 %sum)
//     store (add @sum, @in.x[0]), @sum          ret (add %sum, %in.x[0])
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_PORTS_RESTORE_H
#define RMSTRUCT_HARDWARE_PORTS_RESTORE_H

#include "hardware/Kernel.h"

namespace rmstruct {

/// For emitted source, a slot that helpers share has the file and the line that declare it in this.
inline constexpr llvm::StringLiteral DeclaredMetadata = "rm_struct.declared";

/// Each memory that a global stands for goes back to the function that owns it, and is passed down
/// from there. A helper takes a scalar as a value, and returns all that it changes in one integer.
/// The top function returns a single result if it \p Returns. Gives the ports of each function.
std::vector<FunctionInterface> restoreParameters(Kernel &K, bool Returns);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_PORTS_RESTORE_H
