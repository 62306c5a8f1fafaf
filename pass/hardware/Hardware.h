//===- Hardware.h - Give a flattened kernel the form for a synthesis tool -===//
//
// Small passes over the struct-free module, which the plan tells what each piece
// was. docs/architecture.md has their order.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_HARDWARE_H
#define RMSTRUCT_HARDWARE_HARDWARE_H

#include "hardware/fifos/StreamCalls.h"
#include "wrapper/Wrapper.h"

namespace rmstruct {

/// Fails if an option needs another that is not given.
llvm::Error checkHardwareOptions(const Options &Opts);

/// \p Outer is connected, and gets its copies here. Brings its interface up to date.
llvm::Error makeHardware(const Plan &P, const MadePieces &Pieces, Wrapper &Outer,
                         StreamCalls &Streams, const Options &Opts);

/// Removes all that \p Top does not reach. Fails if that would lose the value of a global.
llvm::Error keepOnlyKernel(llvm::Function &Top);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_HARDWARE_H
