//===- Suite.cpp - Registers the benchmarks and keeps their samples -------===//

#include "bench/suite/Suite.h"

#include "bench/suite/PassCost.h"
#include "bench/suite/Sweeps.h"
#include "driver/Progress.h"
#include "oracle/Modules.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"

#include <benchmark/benchmark.h>
#include <cmath>

using namespace llvm;
using benchmark::Counter;

namespace rmstruct {

/// The two versions of a kernel take short turns, and a sample is the best turn of each: other work
/// on the machine then has little effect.
static constexpr double TurnSeconds = 0.01;
static constexpr unsigned TurnsPerSample = 12;
/// On a busy machine, single runs of the pass scatter by more than a regression does. It therefore
/// takes turns with stock until this much time has been measured, or the turns are used up.
static constexpr double ModuleSampleSeconds = 0.5;
static constexpr unsigned MostModuleTurns = 11;
/// A first run pays for paging in code, which matters only beside a module smaller than this.
static constexpr uint64_t LargestWarmUp = 50'000;

/// One iteration, because each needs a fresh module: the library, which sees only the timed part,
/// might choose thousands.
static benchmark::internal::Benchmark *add(const std::string &Name,
                                           std::function<void(benchmark::State &)> Body) {
  return benchmark::RegisterBenchmark(Name.c_str(), std::move(Body))
      ->Iterations(1)
      ->Unit(benchmark::kMillisecond);
}

void Suite::addGeneratedWorkloads() {
  addFamily("programs", {10'000, 100'000, 1'000'000}, linkGeneratedPrograms);
  for (const Sweep &Each : sweeps())
    addFamily(Each.Name.str(), Each.Sizes,
              [&Each](int64_t Size) { return compileWorkload(Each, Size); });
}

void Suite::addFamily(const std::string &Family, ArrayRef<int64_t> Sizes, WorkloadMaker Make) {
  auto *Benchmark = add(Family, [this, Family, Make = std::move(Make)](benchmark::State &State) {
    const int64_t Size = State.range(0);
    const std::string Name = Family + "/" + std::to_string(Size);
    State.SetComplexityN(Size);
    if (isReady(State, Name, [&] { return prepareModule(Name, Make(Size)); }))
      sampleModule(State, Name);
    NothingToFit.erase(Family);
  });
  NothingToFit.insert(Family);
  for (const int64_t Size : Sizes)
    Benchmark->Arg(Size);
  Benchmark->Complexity();
}

void Suite::addModule(StringRef FileName, Workload Module) {
  const std::string Name = ("module/" + FileName).str();
  add(Name, [this, Name, Module = std::move(Module)](benchmark::State &State) {
    if (isReady(State, Name, [&] { return prepareModule(Name, Module); }))
      sampleModule(State, Name);
  });
}

void Suite::addKernel(const std::string &Path) {
  const std::string Name = ("output/" + sys::path::stem(StringRef(Path).rtrim('/'))).str();
  add(Name, [this, Name, Path](benchmark::State &State) {
    if (isReady(State, Name, [&] { return prepareKernel(Name, Path); }))
      if (Error Failure = sampleKernel(State, Name))
        fail(State, Name, std::move(Failure));
  })->UseManualTime();
}

bool Suite::isReady(benchmark::State &State, const std::string &Name,
                    function_ref<Error()> Prepare) {
  const auto [Entry, First] = Ready.try_emplace(Name, true);
  if (First) {
    OnStart(Name);
    Progress Status;
    Status.show("Preparing " + Name);
    if (Error Failure = Prepare())
      fail(State, Name, std::move(Failure));
  } else if (!Entry->second) {
    skip(State, Name);
  }
  return Entry->second;
}

void Suite::fail(benchmark::State &State, const std::string &Name, Error Failure) {
  Failures[Name] = toString(std::move(Failure));
  Measurements.erase(Name);
  Ready[Name] = false;
  skip(State, Name);
}

/// Google Benchmark 1.7 aborts if repetitions differ in their iterations, skipped ones too, and
/// crashes in the fit of a family whose runs were all skipped.
void Suite::skip(benchmark::State &State, StringRef Name) {
  if (State.iterations() == 0)
    while (State.KeepRunning()) {
    }
  if (NothingToFit.contains(Name.split('/').first))
    State.SetLabel("failed: this is not a time");
  else
    State.SkipWithError("failed");
}

Expected<PassResult> Suite::flatten(StringRef Bitcode, StringRef Passes) const {
  Expected<PassResult> Result = Runner.run(Bitcode, Passes, benchmarkLimits());
  if (Result && Result->Outcome != Verdict::Match)
    return createStringError(nameOf(Result->Outcome) + ": " + Result->Detail);
  return Result;
}

Error Suite::prepareModule(const std::string &Name, Expected<Workload> Module) {
  if (!Module)
    return Module.takeError();
  if (!SaveFolder.empty()) {
    std::string File = Name;
    std::ranges::replace(File, '/', '-');
    if (Error Failure = writeFileAtomically(SaveFolder + "/" + File + ".bc", Module->Bitcode))
      return Failure;
  }
  const std::string Passes = withParameters(Pipeline, Module->Added, Module->Dropped);
  // Children meet the module first, so that a faulty pass fails one benchmark and not the run.
  Expected<PassResult> Result = flatten(Module->Bitcode, Passes);
  if (!Result)
    return Result.takeError();
  Expected<Profile> Ours = profilePipeline(Runner, Passes, Module->Bitcode);
  if (!Ours)
    return Ours.takeError();
  Expected<Profile> Stock = profilePipeline(Runner, StockPipeline, Module->Bitcode);
  if (!Stock)
    return Stock.takeError();

  Measurements[Name] = {{{}, Ours->PeakBytes, Module->Instructions},
                        {{}, Stock->PeakBytes, Module->Instructions},
                        std::move(Ours->PhaseSeconds)};
  Modules[Name] = {std::move(Module->Bitcode), Passes, std::move(Result->Statistics)};
  return Error::success();
}

Error Suite::prepareKernel(const std::string &Name, StringRef Path) {
  Expected<Workload> Source = loadKernel(Path);
  if (!Source)
    return Source.takeError();
  Expected<PassResult> Result = flatten(Source->Bitcode, Pipeline);
  if (!Result)
    return Result.takeError();
  Expected<NativeKernel> Original = NativeKernel::build(Source->Bitcode);
  if (!Original)
    return Original.takeError();
  Expected<NativeKernel> Flattened = NativeKernel::build(Result->Bitcode);
  if (!Flattened)
    return Flattened.takeError();
  if (Flattened->output() != Original->output())
    return createStringError("the flattened kernel prints something else than the original");

  const double Runs = std::clamp(TurnSeconds / Original->firstRunSeconds(), 1.0, 1e5);
  Measurements[Name] = {{{}, 0, Flattened->instructions()}, {{}, 0, Original->instructions()}, {}};
  Kernels.try_emplace(Name, PreparedKernel{std::move(*Flattened), std::move(*Original),
                                           static_cast<unsigned>(Runs)});
  return Error::success();
}

static Counter bytes(double Count) { return {Count, Counter::kDefaults, Counter::kIs1024}; }

static double ratio(double Part, double Whole) { return Whole > 0 ? Part / Whole : 1; }

namespace {
struct ModuleTurn {
  double Ours = 0;
  double Stock = 0;
};
} // namespace

/// A whole turn, because the best times of the two sides may stem from a calm and a busy moment.
static ModuleTurn withMedianRatio(MutableArrayRef<ModuleTurn> Turns) {
  std::ranges::sort(Turns, {}, [](const ModuleTurn &Each) { return ratio(Each.Ours, Each.Stock); });
  return Turns[Turns.size() / 2];
}

/// The library times this process, so the pass must run in it. One that got through the children
/// may still crash here, now and then or on a later run.
static bool survives(function_ref<void()> Work) {
  const void *Trace = SavePrettyStackState();
  CrashRecoveryContext::Enable();
  const bool Survived = CrashRecoveryContext().RunSafely(Work);
  CrashRecoveryContext::Disable();
  RestorePrettyStackState(Trace);
  return Survived;
}

void Suite::sampleModule(benchmark::State &State, const std::string &Name) {
  const PreparedModule &Module = Modules.at(Name);
  Measurement &Result = Measurements.at(Name);
  bool Crashed = false;
  const auto OnFreshCopy = [&](function_ref<void(llvm::Module &)> Use) {
    if (Crashed)
      return;
    auto Context = std::make_unique<LLVMContext>();
    // The context owns the module, which after a crash is in no state to be freed.
    Use(*cantFail(parseModule(Module.Bitcode, *Context)).release());
    if (Crashed)
      BuryPointer(std::move(Context));
  };
  const auto Time = [&](llvm::Module &M, StringRef Passes) {
    double Seconds = 0;
    Crashed =
        !survives([&] { Seconds = cpuSecondsOf([&] { cantFail(Runner.runHere(M, Passes)); }); });
    return Seconds;
  };
  if (Result.Ours.Seconds.empty() && Result.Ours.Instructions < LargestWarmUp)
    for (const StringRef Passes : {StringRef(Module.Pipeline), StringRef(StockPipeline)})
      OnFreshCopy([&](llvm::Module &M) { Time(M, Passes); });

  SmallVector<ModuleTurn, MostModuleTurns> Turns;
  double Spent = 0;
  // An even number has no middle turn, and either neighbour would bias the ratio.
  while (Turns.size() % 2 == 0 || (Spent < ModuleSampleSeconds && Turns.size() < MostModuleTurns)) {
    ModuleTurn &Next = Turns.emplace_back();
    OnFreshCopy([&](llvm::Module &M) {
      // The library's own columns show the first turn.
      if (Turns.size() > 1)
        Next.Ours = Time(M, Module.Pipeline);
      else
        while (State.KeepRunning())
          Next.Ours = Time(M, Module.Pipeline);
    });
    OnFreshCopy([&](llvm::Module &M) { Next.Stock = Time(M, StockPipeline); });
    Spent += Next.Ours + Next.Stock;
  }
  if (Crashed) {
    fail(State, Name, createStringError("pass-crash: the pass crashed while it was timed"));
    return;
  }
  const ModuleTurn Sample = withMedianRatio(Turns);
  Result.Ours.Seconds.push_back(Sample.Ours);
  Result.Reference.Seconds.push_back(Sample.Stock);

  State.counters["time_vs_stock"] = Result.ratios().back();
  State.counters["memory_vs_stock"] = ratio(Result.Ours.PeakBytes, Result.Reference.PeakBytes);
  State.counters["stock_ms"] = 1e3 * Result.Reference.Seconds.back();
  State.counters["peak"] = bytes(Result.Ours.PeakBytes);
  State.counters["instructions"] = Counter(Result.Ours.Instructions, Counter::kIsRate);
  State.counters["split"] = ratio(Module.Statistics.split(), Module.Statistics.variables());
  for (const auto &[Phase, Seconds] : Result.PhaseSeconds)
    State.counters["phase_" + Phase + "_ms"] = 1e3 * Seconds;
}

Error Suite::sampleKernel(benchmark::State &State, const std::string &Name) {
  const PreparedKernel &Kernel = Kernels.at(Name);
  Measurement &Result = Measurements.at(Name);
  double &Flattened = Result.Ours.Seconds.emplace_back(HUGE_VAL);
  double &Original = Result.Reference.Seconds.emplace_back(HUGE_VAL);
  for (unsigned Turn = 0; Turn < TurnsPerSample; ++Turn)
    for (auto [Version, Best] :
         {std::tie(Kernel.Flattened, Flattened), std::tie(Kernel.Original, Original)}) {
      Expected<double> Seconds = Version.seconds(Kernel.Runs);
      if (!Seconds)
        return Seconds.takeError();
      Best = std::min(Best, *Seconds);
    }
  while (State.KeepRunning())
    State.SetIterationTime(Flattened / Kernel.Runs);

  State.counters["time_vs_original"] = Result.ratios().back();
  State.counters["instructions"] = Result.Ours.Instructions;
  State.counters["original_instructions"] = Result.Reference.Instructions;
  return Error::success();
}

} // namespace rmstruct
