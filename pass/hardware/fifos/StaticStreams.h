//===- StaticStreams.h - Leave the construction of static streams to the simulation ===//
//
// A FIFO starts empty, so hardware needs no code for that. What is left of an
// initialiser without it can be evaluated like any other:
//
//   if (!guard) { open(block.link); block.total = 1; atexit(destroy); }
//     becomes     construct() { open(block.link); atexit(destroy); }   and   block.total = 1;
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_FIFOS_STATICSTREAMS_H
#define RMSTRUCT_HARDWARE_FIFOS_STATICSTREAMS_H

#include "hardware/fifos/StreamCalls.h"
#include "hardware/startup/Evaluation.h"

namespace rmstruct {

class StaticStreams {
public:
  /// Takes the construction of streams out of the straight function \p Init, which is a copy, and
  /// with it the registration of destructors. Nothing else changes until one of the members runs.
  StaticStreams(StreamCalls &Streams, llvm::Function &Init);

  /// Has the simulation construct them at \p Builder.
  void emitAlways(llvm::IRBuilderBase &Builder);
  /// The same in the place of \p Test, a load in the kernel of the guard of a static local.
  void emitOnce(llvm::LoadInst &Test);

private:
  StreamCalls &Streams;
  /// Null if there are no streams.
  Scratch Construct;
  llvm::SmallMapVector<llvm::Value *, StreamClass *, 2> Objects;
};

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_FIFOS_STATICSTREAMS_H
