//===- History.h - Benchmark results, one record per commit and machine ---===//

#ifndef RMSTRUCT_BENCH_HISTORY_HISTORY_H
#define RMSTRUCT_BENCH_HISTORY_HISTORY_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace rmstruct {

/// What one side of a benchmark costs.
struct Cost {
  /// Processor time, one sample per repetition.
  std::vector<double> Seconds;
  uint64_t PeakBytes = 0;
  /// The size of the input for a pass; the size after -O2 for a kernel.
  uint64_t Instructions = 0;
};

/// Each benchmark measures two things side by side, so that their ratio does not depend on how
/// fast or busy the machine is: the pass and the stock pipeline, or a flattened kernel and its
/// original.
struct Measurement {
  Cost Ours;
  Cost Reference;
  std::map<std::string, double> PhaseSeconds;

  /// Our time over the reference's, for each repetition.
  std::vector<double> ratios() const;
  llvm::json::Object phasesAsJSON() const;
};

struct BenchRecord {
  std::string Commit;
  std::string Machine;
  /// When the commit was first measured, in seconds since 1970. It orders the history.
  int64_t Time = 0;
  int64_t LastTime = 0;
  /// By name, such as "programs/10000" or "output/rasteriser".
  std::map<std::string, Measurement> Benchmarks;
  /// Why each of the others that were tried has no result.
  std::map<std::string, std::string> Failures;
};

/// The records of each machine, oldest first.
using History = std::map<std::string, std::vector<BenchRecord>>;

/// Whether \p Path is named as a record is.
bool isBenchRecord(llvm::StringRef Path);

llvm::Expected<BenchRecord> readBenchRecord(llvm::StringRef File);
History toHistory(std::vector<BenchRecord> Unsorted);
llvm::Expected<History> readHistory(llvm::StringRef Folder);

/// The record that a run at the time \p Now adds to: the one in \p All, or else an empty last one.
BenchRecord recordFor(const History &All, const std::string &Machine, const std::string &Commit,
                      int64_t Now);
llvm::Error writeBenchRecord(llvm::StringRef Folder, const BenchRecord &Record);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_HISTORY_HISTORY_H
