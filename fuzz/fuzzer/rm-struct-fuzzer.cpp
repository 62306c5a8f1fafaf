//===- rm-struct-fuzzer.cpp - The entry points that libFuzzer calls -------===//

#include "driver/Tool.h"
#include "fuzz/fuzzer/Examiner.h"
#include "fuzz/fuzzer/mutate/Mutator.h"
#include "fuzz/triage/Report.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

#include <sanitizer/common_interface_defs.h>

#include <cstdlib>
#include <unistd.h>

using namespace llvm;
using namespace rmstruct;

static cl::opt<std::string> Passes("passes", cl::value_desc("pipeline"),
                                   cl::desc("What to test (default: what each input names)"),
                                   cl::cat(toolCategory()));
static cl::opt<bool> AnyPass("any-pass", cl::desc("The pipeline is not meant to remove structs"),
                             cl::cat(toolCategory()));
static cl::list<std::string> Plugins("load-pass-plugin", cl::value_desc("file"),
                                     cl::desc("Load passes, such as a patched rm-struct"),
                                     cl::cat(toolCategory()));
static cl::opt<Family>
    Families("family", cl::desc("Which mutations to make"), cl::init(Family::All),
             cl::values(clEnumValN(Family::Free, "free", "any change; mutants are never executed"),
                        clEnumValN(Family::Preserving, "preserving", "changes that keep behaviour"),
                        clEnumValN(Family::All, "all", "both (default)")),
             cl::cat(toolCategory()));
static cl::opt<bool> Unguided("unguided",
                              cl::desc("Keep no mutant, so that -seed and -runs fix the inputs"),
                              cl::cat(toolCategory()));
static cl::opt<bool> ListMutations("list-mutations",
                                   cl::desc("At the end, count the mutants of each mutation"),
                                   cl::cat(toolCategory()));

namespace {

struct Session {
  Examiner Judge;
  Mutator Mutate;
  bool KeepsEachSeed;
  Times Start = Times::now();
};

} // namespace

/// Never destroyed, so that it is still there when the totals are printed.
static Session *Current;

/// libFuzzer mutates only inputs with coverage of their own, and takes these counters for coverage.
/// Where the code under test gives none, two of them stand for each seed.
[[gnu::section("__libfuzzer_extra_counters"), gnu::used]] static uint8_t SeedCounters[1 << 16];

/// libLLVM is not instrumented, so it would not undo the poisoning that its inline functions do
/// here, and its mutators leak. Allocation is a quarter of the time, so it records no stacks and
/// reuses memory while that is still in the cache. ci/fuzz replays inputs without these savings.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0:"
         "quarantine_size_mb=4:malloc_context_size=0";
}
extern "C" const char *__ubsan_default_options() { return "print_stacktrace=1"; }

static void printTotals() {
  Mutator::Count Mutants = Current->Mutate.total();
  const Examiner::Totals &Inputs = Current->Judge.totals();
  Times Spent = Times::now() - Current->Start;
  if (ListMutations)
    for (const auto &[Name, Count] : Current->Mutate.counts())
      errs() << formatv("{0,-20} {1,8} made {2,8} valid\n", Name, Count.Made, Count.Valid);
  if (Mutants.Made)
    errs() << formatv("mutants: {0} made, {1:P1} valid\n", Mutants.Made,
                      double(Mutants.Valid) / Mutants.Made);
  errs() << formatv(
      "inputs: {0} examined, {1} executed and compared, {2} inconclusive, {3} dropped "
      "as invalid\n",
      Inputs.Examined, Inputs.Compared, Inputs.Inconclusive, Inputs.Invalid);
  errs() << "modes:";
  for (const auto &[Mode, Taken] : Inputs.Modes)
    errs() << formatv(" {0} {1},", Taken, Mode);
  errs() << formatv(" {0} refused\n", Inputs.Refused);
  auto Count = double(Inputs.Examined);
  Times Empty = Spent - Inputs.InPass;
  errs() << formatv("rate: {0:F0} a second, {1:F0} with an empty pass; "
                    "{2:F0} a CPU second, {3:F0} with an empty pass\n",
                    Count / Spent.Wall, Count / Empty.Wall, Count / Spent.Cpu, Count / Empty.Cpu);
}

/// libFuzzer takes an ordinary exit during a run for a crash.
[[noreturn]] static void giveUp(Error Failure) { std::_Exit(reportError(std::move(Failure))); }

static void parseOwnOptions(ArrayRef<char *> Words) {
  // libFuzzer ignores the options with two dashes.
  static std::vector<char *> Own = {Words.front()};
  copy_if(Words.drop_front(), std::back_inserter(Own),
          [](StringRef Word) { return Word.starts_with("--"); });
  static auto *Self = new Tool(
      Own.size(), Own.data(),
      {"Mutates the bitcode in the CORPUS folders, guided by the coverage of the pass, until the\n"
       "pass crashes, hangs or miscompiles. Given files, it checks just those. Options with two\n"
       "dashes take their value after '='. The rest are libFuzzer's: see -help=1.\n",
       "rm-struct-seeds corpus --out=seeds\n"
       "mkdir grown && rm-struct-fuzzer grown seeds -max_total_time=600\n"
       "rm-struct-campaign reduce crash-1234abcd --out=findings"});
  std::ignore = Self;
  // libFuzzer installs its signal handlers only where there are none.
  sys::unregisterHandlers();
}

/// libFuzzer gives the program's name to a shell as it is, and refuses to have it changed. Under a
/// name that would need quotes, the process starts again with one that does not.
static void restartUnderPlainName(char **Argv) {
  if (shellWords({Argv[0]}) == Argv[0])
    return;
  std::string Plain = "/proc/" + std::to_string(getpid()) + "/exe";
  Argv[0] = Plain.data();
  execv(Argv[0], Argv);
  giveUp(fileError(Plain, "cannot start: " + errnoAsErrorCode().message()));
}

/// The command line for libFuzzer, with a null at its end. It starts its jobs through a shell
/// without quoting anything, so the words that it only hands on are quoted here.
static std::vector<char *> wordsForLibFuzzer(ArrayRef<char *> Given) {
  // The user's flags come later and so win.
  static std::vector<std::string> Words = {
      Given.front(), "-max_len=1048576", "-detect_leaks=0", "-timeout=60", "-error_exitcode=1",
      "-timeout_exitcode=1", "-entropic_scale_per_exec_time=1",
      // How often an edge is taken mostly tells the size of a module. It would keep every second
      // mutant, and libFuzzer would spend a third of the time on its books.
      "-use_counters=0"};
  // Coverage varies with the addresses in hash tables, so it must not weigh the seeds either.
  if (Unguided)
    Words.insert(Words.end(), {"-entropic=0", "-reload=0"});
  // With jobs, libFuzzer tells a timeout from a crash by the exit code, and ignores timeouts.
  if (any_of(Given, [](StringRef Word) { return Word.starts_with("-fork="); }))
    Words.emplace_back("-timeout_exitcode=70");
  for (StringRef Word : Given.drop_front())
    Words.push_back(Word.consume_front("--") ? "--" + shellWords({Word.str()}) : Word.str());
  std::vector<char *> Pointers(Words.size() + 1);
  transform(Words, Pointers.begin(), [](std::string &Word) { return Word.data(); });
  return Pointers;
}

extern "C" int LLVMFuzzerInitialize(int *argc, char ***argv) {
  parseOwnOptions(ArrayRef(*argv, *argc));
  restartUnderPlainName(*argv);
  static std::vector<char *> Words = wordsForLibFuzzer(ArrayRef(*argv, *argc));
  *argc = Words.size() - 1;
  *argv = Words.data();

  // A guest that trips ASan's interceptors must not make libFuzzer save a crash file.
  auto InChild = [](Module &) { __sanitizer_set_death_callback(nullptr); };
  Expected<Examiner> Judge = Examiner::create(Plugins, Passes, AnyPass, InChild);
  if (!Judge)
    giveUp(Judge.takeError());
  const bool IsBlind = !Plugins.empty() || (!Passes.empty() && !modeOf(Passes));
  const bool Merges =
      any_of(ArrayRef(*argv, *argc), [](StringRef Word) { return Word == "-merge=1"; });
  if (IsBlind && !Merges)
    reportWarning(
        "only the built-in rm-struct is instrumented, so coverage may not guide this run; "
        "every seed is kept");
  Current = new Session{std::move(*Judge), Mutator(Families), (IsBlind || Unguided) && !Merges};
  std::atexit(printTotals);
  return 0;
}

static StringRef asText(const uint8_t *Data, size_t Size) {
  return {reinterpret_cast<const char *>(Data), Size};
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size, size_t MaxSize,
                                          unsigned Seed) {
  std::optional<std::string> Mutant = Current->Mutate.mutate(asText(Data, Size), Seed, MaxSize);
  if (!Mutant)
    return Size;
  copy(*Mutant, Data);
  return Mutant->size();
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  constexpr int KeepOutOfCorpus = -1;
  Expected<std::optional<Judgement>> Result = Current->Judge.examine(asText(Data, Size));
  if (!Result)
    giveUp(Result.takeError());
  if (!*Result)
    return KeepOutOfCorpus;
  if (Current->KeepsEachSeed && !Current->Mutate.total().Made) {
    const uint64_t Hash = xxh3_64bits(asText(Data, Size));
    SeedCounters[uint16_t(Hash)] = SeedCounters[uint16_t(Hash >> 16)] = 1;
  }
  if (!isFinding((*Result)->Outcome))
    return Unguided && Current->Mutate.total().Made ? KeepOutOfCorpus : 0;

  std::vector<std::string> Reduce = {"rm-struct-campaign", "reduce", "FILE", "--out=FOLDER"};
  if (!Passes.empty())
    Reduce.push_back("--passes=" + Passes);
  if (AnyPass)
    Reduce.emplace_back("--any-pass");
  for (const std::string &Plugin : Plugins)
    Reduce.push_back("--load-pass-plugin=" + Plugin);
  errs() << "\n" << (*Result)->describe() << "To reduce it: " << shellWords(Reduce) << "\n\n";
  std::abort();
}
