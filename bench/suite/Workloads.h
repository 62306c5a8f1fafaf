//===- Workloads.h - The modules that the benchmarks run on ---------------===//

#ifndef RMSTRUCT_BENCH_SUITE_WORKLOADS_H
#define RMSTRUCT_BENCH_SUITE_WORKLOADS_H

#include "driver/Input.h"

#include <cstdint>

namespace rmstruct {

/// A module as bitcode, since each run needs a fresh copy in a context of its own.
struct Workload {
  std::string Bitcode;
  uint64_t Instructions = 0;
};

llvm::Expected<Workload> loadWorkload(llvm::ArrayRef<std::string> Paths,
                                      const CompileOptions &Options);

/// \p Source is C, and is compiled at -O0.
llvm::Expected<Workload> compileWorkload(llvm::StringRef Source);

/// Links generated programs under one `main` until they hold \p Instructions.
llvm::Expected<Workload> linkGeneratedPrograms(uint64_t Instructions);

/// The kernel at \p Path, a source file or a folder of them, as clang would give it to -O2.
llvm::Expected<Workload> loadKernel(llvm::StringRef Path);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_WORKLOADS_H
