//===- Hardware.h - Give a flattened kernel the form for a synthesis tool -===//
//
// Small passes over the struct-free module, which the plan tells what each piece
// was. After each of them the wrapper and the kernel together do what the original
// did. `makeHardware` lists them.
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

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_HARDWARE_H
