//===- Measure.h - What the calls of a top function do with its ports -----===//

#ifndef RMSTRUCT_ORACLE_KERNEL_MEASURE_H
#define RMSTRUCT_ORACLE_KERNEL_MEASURE_H

#include "oracle/kernel/Ports.h"
#include "oracle/run/Executor.h"

namespace rmstruct {

/// Over all calls. Each number is a distance in bytes from the pointer that was passed.
struct PortUse {
  bool WasNull = false;
  /// The accesses through it lie between these, and so do the addresses that are handed on. Foreign
  /// code counts as reaching all that follows in the caller's object.
  int64_t Low = 0;
  int64_t High = 0;
  /// The end of the caller's object; 0 if that is not known.
  int64_t Room = INT64_MAX;
  /// The nearest other port, variable of the kernel, or byte that the call reaches in another way.
  int64_t Clear = INT64_MAX;
};

struct MeasuredRun {
  /// Without those that the top function makes itself.
  uint64_t Calls = 0;
  /// In the order of the ports.
  std::vector<PortUse> Ports;
  /// The most heap blocks that live at once.
  uint64_t Blocks = 0;
  /// The run ended, and no call was made within another or on a second thread.
  bool IsComplete = false;
  Behaviour Seen;
};

/// Runs the whole program \p IR with the symbol \p Top, which may be empty, and \p Ports watched.
llvm::Expected<MeasuredRun> measure(const JitExecutor &Jit, llvm::StringRef IR, llvm::StringRef Top,
                                    llvm::ArrayRef<KernelPort> Ports, const RunSetup &Setup);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_KERNEL_MEASURE_H
