//===- Startup.h - Work out what C++ initialises at run time --------------===//
//
// `static const ap_int<8> taps[] = {1, 2}` is zeros in IR, and code that sets
// them: before `main`, or behind a guard where the variable is a local one. A
// design may also fill a table behind a flag of its own.
//
// To evaluate that code moves it to the very start of the program. That is right
// if nothing that can run before it touches the variables that it does:
//
//   @taps = global [2 x i8] zeroinitializer   @taps = global [2 x i8] [1, 2]
//   if (!@guard) { fill(@taps); @guard = 1 }
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_HARDWARE_STARTUP_STARTUP_H
#define RMSTRUCT_HARDWARE_STARTUP_STARTUP_H

#include "hardware/Kernel.h"
#include "hardware/fifos/StreamCalls.h"

namespace rmstruct {

/// Gives the kernel's globals the values that their initialisers compute, and removes that code,
/// where that is proved to change nothing. To construct a static stream is left to the simulation.
void evaluateInitialisers(Kernel &K, StreamCalls &Streams);

/// A function that runs before `main`.
struct StartupStep {
  llvm::Function *Code;
  /// The function in the list of constructors.
  llvm::Function *Entry;
  /// Its call of `Code`; null if the two are one.
  llvm::CallInst *Call;
};

/// The steps of one entry are in the order in which they run.
std::vector<StartupStep> startupStepsOf(llvm::Module &M);

/// The globals that the code which runs before `main` may write.
std::vector<llvm::GlobalVariable *> globalsSetAtStart(llvm::Module &M);

} // namespace rmstruct

#endif // RMSTRUCT_HARDWARE_STARTUP_STARTUP_H
