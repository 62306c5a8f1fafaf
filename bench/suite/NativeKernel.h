//===- NativeKernel.h - A kernel built with -O2, ready to be timed --------===//

#ifndef RMSTRUCT_BENCH_SUITE_NATIVEKERNEL_H
#define RMSTRUCT_BENCH_SUITE_NATIVEKERNEL_H

#include "driver/Files.h"

#include <cstdint>

namespace rmstruct {

class NativeKernel {
public:
  /// \p Bitcode is a whole program that has not been optimised, and whose `main` returns 0.
  static llvm::Expected<NativeKernel> build(llvm::StringRef Bitcode);

  /// The number of IR instructions after -O2.
  uint64_t instructions() const { return Instructions; }

  /// What one run writes to stdout.
  const std::string &output() const { return FirstRun.Output; }
  double firstRunSeconds() const { return FirstRun.Seconds; }

  /// The processor time of \p Runs calls of `main`, without the start of the process.
  llvm::Expected<double> seconds(unsigned Runs) const;

private:
  struct Run {
    std::string Output;
    double Seconds = 0;
  };

  explicit NativeKernel(TemporaryFolder Folder) : Folder(std::move(Folder)) {}
  llvm::Expected<Run> run(unsigned Calls) const;

  TemporaryFolder Folder;
  Run FirstRun;
  uint64_t Instructions = 0;
};

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_NATIVEKERNEL_H
