//===- rm-struct-bench.cpp - Time the pass and its output -----------------===//

#include "bench/history/Regression.h"
#include "bench/suite/Suite.h"
#include "driver/Files.h"
#include "driver/Programs.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Known.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <benchmark/benchmark.h>
#include <cmath>
#include <ctime>

using namespace llvm;
using namespace rmstruct;

static const InputOptions Inputs;
static cl::list<std::string> KernelPaths("kernel", cl::value_desc("path"), cl::cat(toolCategory()),
                                         cl::desc("Time the output for this file or folder"));
static cl::opt<std::string> Pipeline("passes", cl::value_desc("pipeline"), cl::cat(toolCategory()),
                                     cl::init(DefaultPipeline.str()),
                                     cl::desc("What to time (default rm-struct<whole-program>)"));
static cl::list<std::string> Plugins("load-pass-plugin", cl::value_desc("file"),
                                     cl::cat(toolCategory()),
                                     cl::desc("Load more passes, or a patched RmStruct.so"));
static cl::opt<std::string> SaveFolder("save-workloads", cl::value_desc("folder"),
                                       cl::cat(toolCategory()),
                                       cl::desc("Also write each module that is timed there"));
static cl::opt<std::string>
    HistoryFolder("history", cl::value_desc("folder"), cl::cat(toolCategory()),
                  cl::desc("Record the results there, and exit with 1 on a regression"));
static cl::opt<std::string> Commit("commit", cl::value_desc("name"), cl::cat(toolCategory()),
                                   cl::desc("What the record is of; --history needs it"));
static cl::opt<std::string> Machine("machine", cl::value_desc("name"), cl::cat(toolCategory()),
                                    cl::desc("Whose history it joins (default: the host name)"));
static cl::opt<std::string> KnownFile("known", cl::value_desc("file"), cl::cat(toolCategory()),
                                      cl::desc("Accepted regressions; they do not fail the run"));
static cl::opt<bool> CheckOnly("check-only", cl::cat(toolCategory()),
                               cl::desc("Run nothing; judge the record of --commit, or the last"));

static const ToolDescription Description = {
    .Overview =
        "Times the pass beside LLVM's own struct passes, and flattened kernels beside their\n"
        "originals. Given INPUT or --kernel, it times only those. Google Benchmark's flags\n"
        "apply, such as --benchmark_filter=REGEX, --benchmark_repetitions=N,\n"
        "--benchmark_list_tests and --benchmark_format=json.",
    .Examples = "rm-struct-bench --benchmark_filter='programs/10000/|output'\n"
                "rm-struct-bench sqlite3.c\n"
                "rm-struct-bench --history=history --commit=$(git rev-parse HEAD)"};

static void startBenchmarkLibrary(std::vector<char *> Arguments) {
  // A history needs repetitions to judge by. The user's flags come later, and so win.
  static std::string Repetitions = "--benchmark_repetitions=11";
  static std::string Aggregates = "--benchmark_display_aggregates_only";
  if (!HistoryFolder.empty())
    Arguments.insert(Arguments.begin() + 1, {Repetitions.data(), Aggregates.data()});
  static std::vector<char *> Kept = std::move(Arguments);
  int Count = static_cast<int>(Kept.size());
  // The library calls its help printer for a bad value, and would then exit with 0.
  benchmark::Initialize(&Count, Kept.data(),
                        [] { std::exit(reportError("invalid value of a --benchmark_ flag")); });
  if (benchmark::ReportUnrecognizedArguments(Count, Kept.data()))
    std::exit(ExitBadInput);
}

static Error addBenchmarks(Suite &Benchmarks) {
  std::vector<std::string> Kernels(KernelPaths.begin(), KernelPaths.end());
  const std::vector<std::string> Paths = Inputs.paths();
  if (!Paths.empty()) {
    Expected<Workload> Module = loadWorkload(Paths, Inputs.compileOptions());
    if (!Module)
      return Module.takeError();
    Benchmarks.addModule(sys::path::stem(Paths.front()), std::move(*Module));
  } else if (Kernels.empty()) {
    Benchmarks.addGeneratedWorkloads();
    Kernels = entriesOf(pathInPrefix("share/rm-struct/kernels"));
  }
  for (const std::string &Path : Kernels)
    Benchmarks.addKernel(Path);
  return Error::success();
}

static void printKernelMean(const std::map<std::string, Measurement> &Results) {
  double LogSum = 0;
  unsigned Count = 0;
  for (const auto &[Name, Result] : Results)
    if (Name.starts_with("output/")) {
      LogSum += std::log(median(Result.ratios()));
      ++Count;
    }
  if (Count)
    errs() << formatv("Flattened kernels take {0:F3} of the originals' time (geometric mean)\n",
                      std::exp(LogSum / Count));
}

/// Prints how the record of `--commit` compares, and every regression that stands there.
static ExitCode checkHistory(const KnownFindings &Known) {
  Expected<History> All = readHistory(HistoryFolder);
  if (!All)
    return reportError(All.takeError());
  ArrayRef<BenchRecord> Records = (*All)[Machine];
  while (!Commit.empty() && !Records.empty() && Records.back().Commit != Commit)
    Records = Records.drop_back();
  if (Records.empty())
    return reportError(HistoryFolder + ": no record" + (Commit.empty() ? "" : " of " + Commit) +
                       " for the machine " + Machine);
  const BenchRecord &Last = Records.back();

  const Comparisons Judged = compareWithBaselines(Records).back();
  unsigned Slower = 0;
  for (const auto &[Name, Change] : Judged) {
    if (Change.Direction == Trend::Steady)
      continue;
    Slower += Change.Direction == Trend::Slower;
    errs() << (Change.Direction == Trend::Slower ? "slower: " : "faster: ") << Name << ' '
           << Change.describe() << '\n';
  }
  errs() << formatv("{0}: {1} of {2} benchmarks compared with earlier commits, {3} slower\n",
                    Last.Commit, Judged.size(), Last.Benchmarks.size(), Slower);

  ExitCode Status = ExitSuccess;
  for (const Regression &Each : standingRegressions(Records)) {
    const StringRef Link = Known.linkOf(Each.id());
    errs() << Each.id() << ": " << Each.describe() << (Link.empty() ? "" : "; known: ") << Link
           << '\n';
    if (!Link.empty())
      continue;
    if (!Each.Failure.empty() && Last.Failures.contains(Each.Benchmark))
      Status = ExitBadInput;
    else if (Each.FirstBad == Last.Commit)
      Status = std::max(Status, ExitFinding);
  }
  return Status;
}

/// Finds what would lose the results before the minutes that it takes to get them.
static Expected<History> prepareFolders() {
  if (!HistoryFolder.empty() && Commit.empty())
    return createStringError("--history needs --commit");
  for (const std::string &Folder : {HistoryFolder.getValue(), SaveFolder.getValue()})
    if (!Folder.empty())
      if (Error Failure = createFolder(Folder))
        return Failure;
  return HistoryFolder.empty() ? History() : readHistory(HistoryFolder);
}

/// Stores \p Record with what \p Benchmarks has so far. \p Running counts as failed until the next
/// call, so that a run that is killed leaves its results, and the name of what it was doing.
static Error store(BenchRecord Record, const Suite &Benchmarks, const std::string &Running = "") {
  for (const auto &[Name, Result] : Benchmarks.measurements()) {
    Record.Benchmarks[Name] = Result;
    Record.Failures.erase(Name);
  }
  for (const auto &[Name, Why] : Benchmarks.failures()) {
    Record.Failures[Name] = Why;
    Record.Benchmarks.erase(Name);
  }
  if (!Running.empty())
    Record.Failures[Running] = "the run has not got past this benchmark";
  return writeBenchRecord(HistoryFolder, Record);
}

static ExitCode runBenchmarks(const KnownFindings &Known) {
  Expected<PassRunner> Runner = PassRunner::create(Plugins, Pipeline);
  if (!Runner)
    return reportError(Runner.takeError());
  Expected<History> Earlier = prepareFolders();
  if (!Earlier)
    return reportError(Earlier.takeError());
  const BenchRecord Record = recordFor(*Earlier, Machine, Commit, std::time(nullptr));
  Suite Benchmarks(std::move(*Runner), Pipeline, SaveFolder);
  if (Error Failure = addBenchmarks(Benchmarks))
    return reportError(std::move(Failure));
  if (!HistoryFolder.empty())
    Benchmarks.OnStart = [&](const std::string &Name) {
      if (Error Failure = store(Record, Benchmarks, Name))
        std::exit(reportError(std::move(Failure)));
    };
  if (benchmark::RunSpecifiedBenchmarks() == 0)
    return ExitBadInput;

  printKernelMean(Benchmarks.measurements());
  ExitCode Status = ExitSuccess;
  for (const auto &[Name, Why] : Benchmarks.failures())
    Status = reportError(Name + ": " + Why);
  if (HistoryFolder.empty() || (Benchmarks.measurements().empty() && Benchmarks.failures().empty()))
    return Status;
  if (Error Failure = store(Record, Benchmarks))
    return reportError(std::move(Failure));
  return checkHistory(Known);
}

int main(int Argc, char **Argv) {
  std::vector<char *> OwnArguments = {Argv[0]};
  std::vector<char *> LibraryArguments = {Argv[0]};
  for (char *Word : ArrayRef(Argv + 1, Argv + Argc))
    (StringRef(Word).starts_with("--benchmark_") ? LibraryArguments : OwnArguments).push_back(Word);
  const Tool Self(static_cast<int>(OwnArguments.size()), OwnArguments.data(), Description);

  if (Machine.empty())
    Machine = benchmark::SystemInfo::Get().name;
  Expected<KnownFindings> Known = KnownFindings::read(KnownFile);
  if (!Known)
    return reportError(Known.takeError());
  if (CheckOnly)
    return HistoryFolder.empty() ? reportError("--check-only needs --history")
                                 : checkHistory(*Known);
  startBenchmarkLibrary(std::move(LibraryArguments));
  return runBenchmarks(*Known);
}
