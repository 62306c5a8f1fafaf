//===- Process.h - Run untrusted work in a limited child ------------------===//

#ifndef RMSTRUCT_ORACLE_RUN_PROCESS_H
#define RMSTRUCT_ORACLE_RUN_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <string>
#include <vector>

namespace rmstruct {

struct Limits {
  double WallSeconds = 60;
  /// Unlike wall time, this does not depend on the load of the machine. Zero means no limit.
  double CpuSeconds = 0;
  /// Address space on top of what the child starts with. Zero, as sanitizers need, means no limit.
  uint64_t MemoryBytes = uint64_t{2048} << 20;
  /// The size of stdout, of stderr and of each file. Zero means no limit.
  uint64_t OutputBytes = uint64_t{64} << 20;

  /// Limits processor time, with enough wall time that only a child that sleeps runs out of it.
  static Limits ofCpu(double Seconds) { return {(10 * Seconds) + 20, Seconds}; }
};

struct ChildSetup {
  Limits Limit;
  /// The working directory; empty keeps the parent's.
  std::string Directory = {};
  std::string Stdin = {};
  /// Added to the parent's environment, as names and values.
  std::vector<std::pair<std::string, std::string>> Environment = {};
};

enum class Ending : uint8_t { Exited, Crashed, TimedOut, Flooded };

struct ChildResult {
  Ending End = Ending::Exited;
  /// The exit status, or the signal of a crash.
  int Code = 0;
  std::string Stdout;
  std::string Stderr;
  /// What a forked child passed to `reply`.
  std::string Reply;
  double WallSeconds = 0;
  double CpuSeconds = 0;

  bool succeeded() const { return End == Ending::Exited && Code == 0; }
  /// Completes "the program ...", as in "exits with status 1".
  std::string describeEnding() const;
};

/// Runs \p Body, which returns the exit status, in a fork of this single-threaded process. When
/// this returns, or the caller is killed, the child and all its descendants are gone.
llvm::Expected<ChildResult> runForked(const ChildSetup &Setup, llvm::function_ref<int()> Body);

/// As `runForked`, for the program at the path \p Command[0].
llvm::Expected<ChildResult> runCommand(const ChildSetup &Setup,
                                       llvm::ArrayRef<std::string> Command);

/// The absolute path of the program that a shell would run for \p Name; empty if that is.
llvm::Expected<std::string> locateProgram(llvm::StringRef Name);

/// Within `runForked`, appends to the child's `Reply`. Safe in a signal handler.
void reply(llvm::StringRef Bytes);

/// Has a signal end this process after so much more processor or wall time. Zero means never.
void endAfter(double CpuSeconds, double WallSeconds);

uint64_t addressSpaceInUse();

/// Replaces this process with \p Command. Returns only on failure.
void execute(llvm::ArrayRef<std::string> Command);

} // namespace rmstruct

#endif // RMSTRUCT_ORACLE_RUN_PROCESS_H
