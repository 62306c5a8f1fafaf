//===- Suite.h - Registers the benchmarks and keeps their samples ---------===//

#ifndef RMSTRUCT_BENCH_SUITE_SUITE_H
#define RMSTRUCT_BENCH_SUITE_SUITE_H

#include "bench/history/History.h"
#include "bench/suite/NativeKernel.h"
#include "bench/suite/Workloads.h"
#include "oracle/pipeline/PassRunner.h"

#include "llvm/ADT/StringSet.h"

#include <functional>

namespace benchmark {
class State;
} // namespace benchmark

namespace rmstruct {

/// A benchmark prepares its workload when it first runs, and takes one sample per repetition.
class Suite {
public:
  /// Workloads are saved in \p SaveFolder, unless it is empty.
  Suite(PassRunner Runner, std::string Pipeline, std::string SaveFolder)
      : Runner(std::move(Runner)), Pipeline(std::move(Pipeline)),
        SaveFolder(std::move(SaveFolder)) {}

  /// The linked generated programs and the sweeps.
  void addGeneratedWorkloads();
  void addModule(llvm::StringRef Name, Workload Module);
  void addKernel(const std::string &Path);

  const std::map<std::string, Measurement> &measurements() const { return Measurements; }
  /// Why each benchmark that could not run could not.
  const std::map<std::string, std::string> &failures() const { return Failures; }

  /// Called with the name of each benchmark before it first runs.
  std::function<void(const std::string &)> OnStart = [](const std::string &) {};

private:
  using WorkloadMaker = std::function<llvm::Expected<Workload>(int64_t Size)>;

  struct PreparedModule {
    std::string Bitcode;
    std::string Pipeline;
    SplitStatistics Statistics;
  };
  struct PreparedKernel {
    NativeKernel Flattened;
    NativeKernel Original;
    /// How many calls make one turn.
    unsigned Runs;
  };

  void addFamily(const std::string &Family, llvm::ArrayRef<int64_t> Sizes, WorkloadMaker Make);
  llvm::Expected<PassResult> flatten(llvm::StringRef Bitcode, llvm::StringRef Passes) const;
  llvm::Error prepareModule(const std::string &Name, llvm::Expected<Workload> Module);
  llvm::Error prepareKernel(const std::string &Name, llvm::StringRef Path);
  void sampleModule(benchmark::State &State, const std::string &Name);
  llvm::Error sampleKernel(benchmark::State &State, const std::string &Name);
  /// Calls \p Prepare the first time that it sees \p Name, and says whether that went well.
  bool isReady(benchmark::State &State, const std::string &Name,
               llvm::function_ref<llvm::Error()> Prepare);
  void fail(benchmark::State &State, const std::string &Name, llvm::Error Failure);
  void skip(benchmark::State &State, llvm::StringRef Name);

  PassRunner Runner;
  std::string Pipeline;
  std::string SaveFolder;
  std::map<std::string, PreparedModule> Modules;
  std::map<std::string, PreparedKernel> Kernels;
  std::map<std::string, bool> Ready;
  /// The families with a complexity fit for which the library has no run yet.
  llvm::StringSet<> NothingToFit;
  std::map<std::string, Measurement> Measurements;
  std::map<std::string, std::string> Failures;
};

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_SUITE_SUITE_H
