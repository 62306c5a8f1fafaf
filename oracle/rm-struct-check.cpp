//===- rm-struct-check.cpp - Does the flattened program behave the same? --===//

#include "PassFlags.h"
#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "oracle/Bench.h"
#include "oracle/Modules.h"
#include "oracle/Oracle.h"
#include "oracle/checks/Census.h"
#include "oracle/pipeline/LLVMOptions.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace rmstruct;

namespace {
enum class Linking : uint8_t { Before, After, Both };
} // namespace

static InputOptions Inputs;
static PassFlags Flags;
static cl::list<std::string>
    Benches("bench", cl::value_desc("file"),
            cl::desc("Part of the test bench (default: the input with main)"),
            cl::cat(toolCategory()));
static cl::opt<Linking>
    Link("link", cl::desc("When the bench joins a kernel or a library"), cl::init(Linking::Both),
         cl::values(clEnumValN(Linking::Before, "before", "the pass sees it"),
                    clEnumValN(Linking::After, "after", "the pass does not"),
                    clEnumValN(Linking::Both, "both", "check each way (default)")),
         cl::cat(toolCategory()));
static cl::opt<std::string> Before("before", cl::value_desc("pipeline"),
                                   cl::desc("LLVM's passes to run on the input first"),
                                   cl::cat(toolCategory()));
static cl::opt<std::string>
    After("after", cl::value_desc("pipeline"), cl::init(DefaultAfter.str()),
          cl::desc("LLVM's passes for the check 'optimised' (default: default<O2>)"),
          cl::cat(toolCategory()));
static cl::opt<bool> AnyPass("any-pass", cl::desc("The pipeline is not meant to remove structs"),
                             cl::cat(toolCategory()));
static cl::opt<std::string>
    Checks("checks", cl::value_desc("names"), cl::init(CheckSet::all().str()),
           cl::desc("Of behaviour, optimised, alignment, ports, report, pragmas, second-run and "
                    "subscripts, which are the default, and codegen, proof, link and accepted"),
           cl::cat(toolCategory()));
static cl::opt<std::string> Skipped("skip", cl::value_desc("names"), cl::init("none"),
                                    cl::desc("Checks to leave out"), cl::cat(toolCategory()));
static cl::opt<std::string> Passes("passes", cl::value_desc("pipeline"),
                                   cl::init(DefaultPipeline.str()),
                                   cl::desc("The pipeline (default: rm-struct<whole-program>)"),
                                   cl::cat(toolCategory()));
static cl::list<std::string> Plugins("load-pass-plugin", cl::value_desc("file"),
                                     cl::desc("Load passes, such as a patched rm-struct"),
                                     cl::cat(toolCategory()));
static cl::opt<std::string> OptFile("opt", cl::value_desc("path"),
                                    cl::desc("Run the pipeline in this opt, not in the tool"),
                                    cl::cat(toolCategory()));
static cl::opt<std::string> FlattenedFile("flattened", cl::value_desc("file"),
                                          cl::desc("Judge this module instead of running passes"),
                                          cl::cat(toolCategory()));
static cl::list<std::string> Ignore("ignore", cl::value_desc("regex"),
                                    cl::desc("Leave matching lines out of the comparison"),
                                    cl::cat(toolCategory()));
static cl::opt<std::string> StdinFile("stdin", cl::value_desc("file"),
                                      cl::desc("What the program reads (default: nothing)"),
                                      cl::cat(toolCategory()));
static cl::list<std::string> Copies("copy", cl::value_desc("path"),
                                    cl::desc("Copy a file or folder into each working folder"),
                                    cl::cat(toolCategory()));
static cl::opt<double> Timeout("timeout", cl::value_desc("seconds"), cl::init(30),
                               cl::desc("For the pipeline and for each run (default: 30)"),
                               cl::cat(toolCategory()));
static cl::opt<unsigned> MaxMemory("max-memory", cl::value_desc("MiB"), cl::init(2048),
                                   cl::desc("For the pipeline and for each run (default: 2048)"),
                                   cl::cat(toolCategory()));
static cl::opt<unsigned> MaxOutput("max-output", cl::value_desc("MiB"), cl::init(64),
                                   cl::desc("For each stream, and for all files (default: 64)"),
                                   cl::cat(toolCategory()));
static cl::opt<bool> NoRun("no-run", cl::desc("Make only the checks that run no program"),
                           cl::cat(toolCategory()));
static cl::opt<bool> Prove("prove", cl::desc("Compare for all inputs; needs --top or --any-pass"),
                           cl::cat(toolCategory()));
static cl::opt<unsigned>
    Unroll("unroll", cl::value_desc("turns"),
           cl::desc("For --prove, the most turns of a loop (default: 64 where inputs decide them)"),
           cl::cat(toolCategory()));
static cl::opt<std::string>
    CounterexampleFile("counterexample", cl::value_desc("file"),
                       cl::desc("Where --prove writes its bench (default: a new temporary file)"),
                       cl::cat(toolCategory()));
static cl::opt<bool> AsJSON("json", cl::desc("Print the result as JSON"), cl::cat(toolCategory()));

static Expected<RunSetup> readSetup(ArrayRef<std::string> Arguments) {
  if (!(Timeout > 0) || MaxMemory == 0 || MaxOutput == 0)
    return createStringError("--timeout, --max-memory and --max-output must be above zero");
  if (Error Failure = validateIgnored(Ignore))
    return Failure;
  RunSetup Setup = {{Timeout, 0, uint64_t{MaxMemory} << 20, uint64_t{MaxOutput} << 20}};
  Setup.Arguments = Arguments;
  append_range(Setup.Copies, Copies);
  append_range(Setup.Ignore, Ignore);
  if (!StdinFile.empty())
    if (Error Failure = readText(StdinFile).moveInto(Setup.Stdin))
      return Failure;
  return Setup;
}

/// The pipeline, with the flags of the pass as its parameters.
static Expected<std::string> readPasses(StringRef Stored) {
  Expected<Options> Opts = Flags.options();
  if (!Opts)
    return Opts.takeError();
  const std::string Given = Passes.getNumOccurrences() || Stored.empty() ? Passes : Stored.str();
  if (Flags.areGiven() && !modeOf(Given))
    return createStringError("--passes=" + Given + " has no rm-struct to take the pass's options");
  const std::vector<std::string> Added = parametersOf(*Opts);
  for (const std::string &Text : Added)
    if (StringRef(Text).find_first_of(",;()") != StringRef::npos)
      return createStringError("--" + Text + ": a pipeline cannot hold ',', ';' or parentheses");
  if (!Flags.allowWholeProgram(*Opts))
    return withParameters(Given, Added, {"whole-program"});
  return Added.empty() ? Given : withParameters(Given, Added);
}

/// All of the trial but its modules and its pipeline.
static Expected<Trial> readTrial(ArrayRef<std::string> Arguments) {
  if (!FlattenedFile.empty() && (Passes.getNumOccurrences() || !Plugins.empty() ||
                                 !OptFile.empty() || !Before.empty() || Link.getNumOccurrences()))
    return createStringError("--flattened runs no passes; drop --passes, --load-pass-plugin, "
                             "--opt, --before and --link");
  if (AnyPass && FlattenedFile.empty() && !Passes.getNumOccurrences())
    return createStringError("--any-pass needs --passes or --flattened");
  for (const cl::opt<std::string> *Stock : {&Before, &After})
    if (Stock->getNumOccurrences() && !Stock->empty() && !PassRunner::isStock(*Stock))
      return createStringError("--" + Stock->ArgStr + "=" + *Stock +
                               " is not a pipeline of LLVM's own passes");
  Trial T;
  T.Before = Before;
  T.After = After;
  T.AnyPass = AnyPass;
  CheckSet Less;
  if (Error Failure = joinErrors(CheckSet::parse(Checks).moveInto(T.Checks),
                                 CheckSet::parse(Skipped).moveInto(Less)))
    return Failure;
  // Any other check is a run, and needs the behaviour to compare with.
  if (T.Checks.without(CheckSet::withoutRun()) != CheckSet())
    T.Checks = T.Checks.with({Check::Behaviour});
  T.Checks = T.Checks.without(Less).without(NoRun ? CheckSet{Check::Behaviour} : CheckSet());
  if (Prove)
    T.Checks = T.Checks.with({Check::Proof});
  if (!T.Checks.has(Check::Proof) && (Unroll.getNumOccurrences() || !CounterexampleFile.empty()))
    return createStringError("--unroll and --counterexample need --prove");
  if (Unroll.getNumOccurrences())
    T.Unroll = Unroll;
  if (After.empty())
    T.Checks = T.Checks.without({Check::Optimised});
  if (Error Failure = readSetup(Arguments).moveInto(T.Setup))
    return Failure;
  return T;
}

static std::vector<std::string> allPaths() {
  std::vector<std::string> Paths = Inputs.paths();
  append_range(Paths, Benches);
  return Paths;
}

static Error cannotRun(const Twine &Why) {
  return fileError(join(allPaths(), ", "), "cannot run it: " + Why);
}

/// A given module that does not parse or verify is the verdict `invalid-ir`, not bad input.
static Expected<PassResult> loadFlattened(const Trial &T) {
  if (FlattenedFile != "-")
    if (Error Unreadable = readFile(FlattenedFile).takeError())
      return Unreadable;
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M =
      loadInputs({FlattenedFile.getValue()}, Inputs.compileOptions(), Context);
  if (!M && isSourceFile(FlattenedFile))
    return M.takeError();
  if (!M)
    return PassResult::failure(Verdict::InvalidIR, toString(M.takeError()));
  PassResult Result = PassResult::of(**M);
  // Nothing tells whether it was flattened as a whole program.
  Options Mode = *modeOf(T.Passes);
  Mode.WholeProgram = false;
  Result.StructsLeft = T.AnyPass ? std::vector<std::string>() : structsLeft(**M, Mode);
  if (!T.runs())
    return Result;
  if (!T.Bench.empty() && !definesMain(**M)) {
    if (Error Failure = linkInto(**M, cantFail(parseModule(T.Bench, Context))))
      return Failure;
    Result.Bitcode = toBitcode(**M);
  }
  if (std::string Why = whyNotRunnable(**M); !Why.empty())
    return fileError(FlattenedFile, "cannot run it: " + Why);
  return Result;
}

/// Links \p Part into \p Whole, which may be null so far.
static Error append(std::unique_ptr<Module> &Whole, std::unique_ptr<Module> Part) {
  if (Whole)
    return linkInto(*Whole, std::move(Part));
  Whole = std::move(Part);
  return Error::success();
}

/// Gives \p T its pipeline and its modules. Without --bench, the bench is the input that has
/// `main`, if the others are a library or hold the top function.
static Error loadModules(Trial &T) {
  LLVMContext Context;
  std::vector<std::unique_ptr<Module>> Parts;
  if (Inputs.paths().empty())
    return Inputs.load(Context).takeError();
  if (Error Failure = readPasses("").moveInto(T.Passes))
    return Failure;
  CompileOptions Compile = Inputs.compileOptions();
  if (const std::optional<Options> Given = modeOf(T.Passes))
    Compile.Kernel = {Given->Top, Given->Hardware, Given->KernelOnly};
  for (const std::string &Path : allPaths())
    if (Error Failure = loadInputs({Path}, Compile, Context).moveInto(Parts.emplace_back()))
      return Failure;
  if (Error Failure = readPasses(storedPipeline(*Parts.front())).moveInto(T.Passes))
    return Failure;
  const std::optional<Options> Mode = modeOf(T.Passes);

  auto Main = find_if(Parts, [](const auto &Part) { return definesMain(*Part); });
  const Module &Entry = Main == Parts.end() ? *Parts.front() : **Main;
  // A kernel alone runs only with a bench, and with the wrapper that the pipeline makes for it.
  if (Mode && Mode->KernelOnly && (!FlattenedFile.empty() || !whyNotRunnable(Entry).empty()))
    T.Checks = T.Checks.without({Check::Behaviour});
  if (T.Checks.has(Check::Proof) && (Mode ? Mode->Top.empty() : !T.AnyPass))
    return createStringError("--prove needs --top, or --any-pass and a pipeline without rm-struct");
  // A proof needs no bench.
  if (T.Checks.has(Check::Proof) && !whyNotRunnable(Entry).empty())
    T.Checks = T.Checks.without({Check::Behaviour});
  if (std::string Why = whyNotRunnable(Entry); T.runs() && !Why.empty())
    return cannotRun(Why + "; --no-run checks the pass alone");
  if (Main == Parts.end() && Benches.empty() && !Link.getNumOccurrences())
    Link = Linking::Before;
  const bool MainIsBench =
      Benches.empty() && Main != Parts.end() && Parts.size() > 1 &&
      (Mode ? !Mode->WholeProgram : Link == Linking::After) &&
      (!Mode || Mode->Top.empty() || functionsNamed(**Main, Mode->Top).empty());

  std::unique_ptr<Module> Subject;
  std::unique_ptr<Module> Bench;
  for (auto [Index, Part] : enumerate(Parts)) {
    const bool IsBench = MainIsBench ? &Part == &*Main : Index >= Inputs.paths().size();
    if (Error Failure = append(IsBench ? Bench : Subject, std::move(Part)))
      return Failure;
  }
  T.CompileFlags = Compile.Flags;
  T.Subject = toBitcode(*Subject);
  T.Bench = Bench ? toBitcode(*Bench) : "";

  CompileOptions Plain = Inputs.compileOptions();
  if (std::exchange(Plain.OptLevel, 0) > 0 && all_of(allPaths(), isSourceFile))
    T.Unoptimised = [Plain]() -> Expected<std::string> {
      LLVMContext Own;
      Expected<std::unique_ptr<Module>> M = loadInputs(allPaths(), Plain, Own);
      return M ? Expected<std::string>(toBitcode(**M)) : M.takeError();
    };
  return Error::success();
}

/// Checks \p T with the bench linked first, and then with it linked afterwards.
static Expected<Judgement> examineEachWay(const Oracle &Judge, Trial T, const Executor &Runner) {
  const std::optional<Options> Mode = modeOf(T.Passes);
  T.LinksAfterwards = Link == Linking::After;
  Expected<Judgement> Together = Judge.examine(T, Runner);
  if (Link != Linking::Both || !Mode || Mode->WholeProgram || !Together ||
      Together->Outcome != Verdict::Match)
    return Together;

  T.LinksAfterwards = true;
  T.Checks = T.Checks.without({Check::Subscripts});
  // Cutting one file in two makes the symbols that the halves share visible.
  if (T.Bench.empty())
    T.Passes = withParameters(T.Passes, {}, {"strict"});
  const std::string Way = "flattened alone and linked afterwards";
  Expected<Judgement> Apart = Judge.examine(T, Runner);
  if (!Apart)
    return Apart;
  // The options may name a variable of the bench.
  if (Apart->Excused == Excuse::Refused && (T.Bench.empty() || !Mode->Pack.empty())) {
    Together->Notes.push_back("it cannot be " + Way + ": " + Apart->Detail);
  } else if (Apart->Outcome == Verdict::Match && !Apart->Proof.Open.empty() &&
             Together->Proof.Open.empty()) {
    Together->Notes.push_back("when " + Way +
                              ", it matches, and has no proof: " + Apart->Proof.Open);
  } else if (Apart->Outcome == Verdict::Match) {
    Together->Notes.push_back("so it is when " + Way);
  } else {
    Apart->Notes.push_back("this is when " + Way + "; with the bench in the module it is a match");
    return Apart;
  }
  return Together;
}

static Expected<Judgement> check(ArrayRef<std::string> Arguments) {
  Progress Status;
  Expected<Trial> T = readTrial(Arguments);
  if (!T)
    return T.takeError();
  Status.show("loading");
  if (Error Failure = loadModules(*T))
    return Failure;
  Expected<std::string> Opt = locateProgram(OptFile);
  if (!Opt)
    return Opt.takeError();
  Expected<PassRunner> Tested = PassRunner::create(Plugins, T->Passes, *Opt);
  if (!Tested)
    return Tested.takeError();
  Expected<JitExecutor> Jit = JitExecutor::create();
  if (!Jit)
    return Jit.takeError();
  std::optional<LliExecutor> Lli;
  if (T->runs() || T->Checks.has(Check::Proof))
    if (Error Failure = LliExecutor::create().moveInto(Lli))
      return Failure;
  const Executor &Runner = Lli ? static_cast<const Executor &>(*Lli) : *Jit;
  const Oracle Judge(std::move(*Tested), *Jit);

  Status.show("checking");
  std::optional<PassResult> Given;
  if (!FlattenedFile.empty())
    if (Error Failure = loadFlattened(*T).moveInto(Given))
      return Failure;
  Expected<Judgement> Result =
      Given ? Judge.compare(*T, *Given, Runner) : examineEachWay(Judge, *T, Runner);
  if (!Result)
    return Result;
  if (Result->Excused == Excuse::Refused)
    return fileError(Inputs.paths().front(), Result->Detail);
  if (Result->Original && !Result->Original->LoadError.empty())
    return cannotRun(Result->Original->LoadError);
  return Result;
}

static Expected<std::string> writeCounterexample(StringRef Bench) {
  SmallString<128> Path(CounterexampleFile);
  if (Path.empty())
    if (const std::error_code Failure = sys::fs::createTemporaryFile("counterexample", "ll", Path))
      return createStringError(Failure, "cannot make a temporary file: " + Failure.message());
  if (Error Failure = writeFileAtomically(Path, Bench))
    return Failure;
  return Path.str().str();
}

/// Makes the proof the verdict, and what the runs have shown a note. Returns whether it is one.
static bool adoptProof(Judgement &Result) {
  const ProofReport &Proof = Result.Proof;
  if (isFinding(Result.Outcome) || (Proof.Proved.empty() && Proof.Open.empty()))
    return false;
  if (Result.Original || Result.Outcome == Verdict::Inconclusive)
    Result.Notes.insert(Result.Notes.begin(),
                        "with the bench, " + nameOf(Result.Outcome).str() + ": " + Result.Detail);
  Result.Outcome = Proof.Open.empty() ? Verdict::Match : Verdict::Inconclusive;
  Result.Detail = Proof.Open.empty() ? Proof.Proved : Proof.Open;
  Result.Excused = Excuse::None;
  Result.FirstDifference.reset();
  return Proof.Open.empty();
}

int main(int argc, char **argv) {
  Tool Self(argc, argv,
            {"Runs a program before and after flattening under lli, and compares stdout,\n"
             "stderr, exit status and files. Runs it again after -O2, and tests what the pass\n"
             "claims of it. Words after -- are the program's arguments.\n"
             "The program runs with your rights: this is no security sandbox.\n",
             "rm-struct-check kernel.c testbench.c -O2\n"
             "rm-struct-check app.bc --ignore='^elapsed' --copy=input.pgm -- input.pgm\n"
             "rm-struct-check kernel.c testbench.c --top=shade --port=pixels=500\n"
             "rm-struct-check kernel.c --top=shade --hardware --prove\n"
             "rm-struct-check app.c --any-pass --passes='sroa,gvn'\n"
             "rm-struct-check before.ll --flattened=after.ll --json",
             /*TakesProgramArguments=*/true});
  noteLLVMOptions(argc, argv);
  Expected<Judgement> Result = check(Self.programArguments());
  if (!Result)
    return reportError(Result.takeError());

  const bool IsProved = adoptProof(*Result);
  json::Value Whole = toJSON(*Result);
  json::Object &Summary = *Whole.getAsObject();
  std::string Text = Result->describe();
  // `match` is only for a program that has run.
  if (IsProved || (Result->Outcome == Verdict::Match && Result->Excused == Excuse::NotRun)) {
    const StringRef Label = IsProved ? StringRef(ProvedLabel) : nameOf(Excuse::NotRun);
    Summary["verdict"] = Label;
    Text.replace(0, nameOf(Result->Outcome).size(), Label);
  }
  if (!Result->Proof.Bench.empty()) {
    Expected<std::string> Path = writeCounterexample(Result->Proof.Bench);
    if (!Path)
      return reportError(Path.takeError());
    Summary["bench"] = toJSONText(*Path);
    Summary["inputs"] = json::Array(map_range(Result->Proof.Inputs, toJSONText));
    Text += "bench: " + *Path + "\n";
  }
  if (!Result->Proof.Functions.empty())
    Summary["proofs"] = toObject(Result->Proof.Functions);
  outs() << (AsJSON ? toIndented(Whole) : Text);
  if (uint64_t Variables = Result->Statistics.variables(); Variables && !AsJSON)
    outs() << "struct variables split: " << Result->Statistics.split() << " of " << Variables
           << "\n";
  if (Result->Outcome == Verdict::Inconclusive)
    return ExitInconclusive;
  return isFinding(Result->Outcome) ? ExitFinding : ExitSuccess;
}
