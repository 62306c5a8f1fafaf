//===- Startup.h - Work out what C++ initialises at run time --------------===//
//
// `static const ap_int<8> taps[] = {1, 2}` is zeros in IR, and code that sets
// them: before `main`, or behind a guard where the variable is a local one.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_H
#define RMSTRUCT_HARDWARE_STARTUP_H

#include "hardware/Kernel.h"
#include "hardware/StreamCalls.h"

namespace rmstruct {

/// Gives the kernel's globals the values that their initialisers compute, and removes that code,
/// where it depends on nothing else. A static stream is constructed before `main` instead.
void evaluateInitialisers(Kernel &K, const StreamCalls &Streams);

/// The globals that the code which runs before `main` may write.
std::vector<llvm::GlobalVariable *> globalsSetAtStart(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_H
