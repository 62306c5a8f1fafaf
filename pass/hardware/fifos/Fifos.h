//===- Fifos.h - Make one FIFO for each field of a stream -----------------===//
//
// Each operation that stood for a member becomes one on a FIFO, at its subscripts:
//
//   fetch(in); %last = get.1(in)        %last = rm_struct.fifo.read.i1(%in.last)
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

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_FIFOS_H
