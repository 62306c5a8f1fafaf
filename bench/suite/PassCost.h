//===- PassCost.h - The time and memory of a pipeline on a module ---------===//

#ifndef RMSTRUCT_BENCH_SUITE_PASSCOST_H
#define RMSTRUCT_BENCH_SUITE_PASSCOST_H

#include "oracle/pipeline/PassRunner.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <map>

namespace rmstruct {

/// What LLVM itself has for taking structs apart.
inline constexpr llvm::StringLiteral StockPipeline =
    "function(sroa),globalopt,cgscc(argpromotion),function(sroa)";

struct Profile {
  /// The most memory that the module and the pipeline hold together.
  uint64_t PeakBytes = 0;
  /// The wall time of each time-trace scope of the pass.
  std::map<std::string, double> PhaseSeconds;
};

/// Runs \p Pipeline once on \p Bitcode, in a child so that it has a heap of its own.
llvm::Expected<Profile> profilePipeline(const PassRunner &Runner, llvm::StringRef Pipeline,
                                        llvm::StringRef Bitcode);

/// The processor time that \p Work takes.
double cpuSecondsOf(llvm::function_ref<void()> Work);

/// Generous: these only keep a faulty pass from holding up a nightly run.
inline Limits benchmarkLimits() {
  return {.WallSeconds = 900, .MemoryBytes = uint64_t{16} << 30, .OutputBytes = uint64_t{2} << 30};
}

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_PASSCOST_H
