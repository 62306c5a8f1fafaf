//===- LocalStreams.h - Declare a stream where the source did -------------===//
//
// In IR a local FIFO is a global. Vitis wants it declared in its function, and
// passed to the stages of a dataflow region:
//
//   @between = external global                  %between = alloca
//   call @rm_struct.fifo.open(@between)   ->    call @produce(%in, %between)
//   call @produce(%in)
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_EMIT_LOCALSTREAMS_H
#define RMSTRUCT_EMIT_LOCALSTREAMS_H

#include "plan/KernelInterface.h"

#include "llvm/IR/Module.h"

namespace rmstruct {

/// Brings \p Interface up to date. A static FIFO stays a global, which the top function passes on.
void makeStreamsLocal(llvm::Module &M, KernelInterface &Interface);

} // namespace rmstruct

#endif // RMSTRUCT_EMIT_LOCALSTREAMS_H
