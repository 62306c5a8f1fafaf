//===- SteadyValues.h - The values that never change while a program runs -===//
//
// To put a constant in the place of such a value keeps what the program does, and frees all that
// led to it. Most such edits therefore keep the fault too, where a guessed constant seldom does.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_TRIAGE_STEADYVALUES_H
#define RMSTRUCT_FUZZ_TRIAGE_STEADYVALUES_H

#include "oracle/run/Executor.h"

namespace llvm {
class Constant;
class Instruction;
} // namespace llvm

namespace rmstruct {

class SteadyValues {
public:
  /// Runs \p IR once. If that fails, no value is steady.
  SteadyValues(const JitExecutor &Jit, llvm::StringRef IR, const RunSetup &Setup);

  /// Each number, null and address in a global that was the same whenever it was computed. \p M
  /// must have been parsed from the same text.
  std::vector<std::pair<llvm::Instruction *, llvm::Constant *>> in(llvm::Module &M) const;

  struct Sighting {
    uint64_t Bits = 0;
    bool IsSeen = false;
    bool Varies = false;
  };

private:
  /// For each of the module's globals, and then for each of its numbers and pointers.
  std::vector<Sighting> Sightings;
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_TRIAGE_STEADYVALUES_H
