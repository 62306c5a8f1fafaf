//===- Guard.h - Keep undefined behaviour out of a reduction --------------===//
//
// A reducer gladly swaps a real mismatch for a read of uninitialised memory. These checks refuse
// such candidates: some by inspection, the others by running them.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_GUARD_H
#define RMSTRUCT_FUZZ_TRIAGE_GUARD_H

#include <cstdint>

namespace llvm {
class Module;
} // namespace llvm

namespace rmstruct {

/// Whether `main` has a usual signature, and each call fits its callee and its format.
bool callsAreWellFormed(const llvm::Module &M);

/// Guards that some sound programs fail.
struct GuardOptions {
  /// Subscripts must stay in their arrays, which one into a trailing array need not.
  bool Indices = true;
  /// If set, gets a digest of each branch that is taken and each offset that is accessed. That
  /// differs between two fills if an undefined value decides one, though the output may not.
  uint64_t *Path = nullptr;
};

/// For `JitExecutor::with`. Stops the program, as if it had not loaded, at an access outside its
/// object or its array, to a dead object or to a constant. Fills undefined values and fresh memory
/// from \p Fill, which also shifts every address, so that a program which depends on either
/// behaves differently under two fills.
void insertGuards(llvm::Module &M, uint8_t Fill, const GuardOptions &Options = {});

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_GUARD_H
