//===- Workloads.h - The modules that the benchmarks run on ---------------===//

#ifndef RMSTRUCT_BENCH_SUITE_WORKLOADS_H
#define RMSTRUCT_BENCH_SUITE_WORKLOADS_H

#include "bench/suite/Sweeps.h"
#include "driver/Input.h"

#include <cstdint>

namespace rmstruct {

/// A module as bitcode, since each run needs a fresh copy in a context of its own.
struct Workload {
  std::string Bitcode;
  uint64_t Instructions = 0;
  /// The parameters that the pass gets for it, and those that it then lacks.
  std::vector<std::string> Added = {};
  std::vector<llvm::StringRef> Dropped = {};
};

llvm::Expected<Workload> loadWorkload(llvm::ArrayRef<std::string> Paths,
                                      const CompileOptions &Options);

/// It is compiled as `rm-struct` would, at -O0.
llvm::Expected<Workload> compileWorkload(const Sweep &Family, int64_t Size);

/// Links generated programs under one `main` until they hold \p Instructions.
llvm::Expected<Workload> linkGeneratedPrograms(uint64_t Instructions);

/// The kernel at \p Path, a source file or a folder of them, as clang would give it to -O2.
llvm::Expected<Workload> loadKernel(llvm::StringRef Path);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_WORKLOADS_H
