//===- Fifos.h - Make one FIFO for each field of a stream -----------------===//
//
// A FIFO is a memory of two pointers, which only the `rm_struct.fifo` functions
// look into: the real object, and a table of the functions that simulate the
// operations on it.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_FIFOS_H
#define RMSTRUCT_HARDWARE_FIFOS_FIFOS_H

#include "hardware/Kernel.h"
#include "hardware/fifos/StreamCalls.h"

namespace rmstruct {

/// The members of a stream must work on the caller's own object, so the wrapper does not copy one
/// that is a field of a port. Fails if it has no other way to pass one.
llvm::Error connectStreams(Wrapper &Outer, StreamCalls &Streams, const Options &Opts);

/// Replaces the operations of \p Streams. Those on an object that the kernel also uses in other
/// ways, or that is not known, go to the real object directly.
llvm::Error makeFifos(Kernel &K, StreamCalls &Streams);

/// Defines the `rm_struct.fifo` functions, or for `--kernel-only` leaves them and all FIFOs
/// declared.
void finishFifos(Kernel &K, StreamCalls &Streams);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_FIFOS_H
