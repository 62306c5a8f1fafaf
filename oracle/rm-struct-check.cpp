//===- rm-struct-check.cpp - Does the flattened program behave the same? --===//

#include "driver/Files.h"
#include "driver/Input.h"
#include "driver/Progress.h"
#include "driver/Tool.h"
#include "oracle/Modules.h"
#include "oracle/Oracle.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace rmstruct;

static InputOptions Inputs;
static cl::opt<std::string> Passes("passes", cl::value_desc("pipeline"),
                                   cl::init(DefaultPipeline.str()),
                                   cl::desc("The pipeline (default: rm-struct<whole-program>)"),
                                   cl::cat(toolCategory()));
static cl::list<std::string> Plugins("load-pass-plugin", cl::value_desc("file"),
                                     cl::desc("Load passes, such as a patched rm-struct"),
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
static cl::opt<bool> NoRun("no-run",
                           cl::desc("Check only that the result is valid and struct-free"),
                           cl::cat(toolCategory()));
static cl::opt<bool> AsJSON("json", cl::desc("Print the result as JSON"), cl::cat(toolCategory()));

static Expected<RunSetup> readSetup(ArrayRef<std::string> Arguments) {
  if (!(Timeout > 0) || MaxMemory == 0 || MaxOutput == 0)
    return createStringError("--timeout, --max-memory and --max-output must be above zero");
  if (Error Failure = validateIgnored(Ignore))
    return Failure;
  if (!FlattenedFile.empty() && (Passes.getNumOccurrences() || !Plugins.empty()))
    return createStringError("--flattened runs no passes; drop --passes and --load-pass-plugin");

  RunSetup Setup = {{Timeout, 0, uint64_t{MaxMemory} << 20, uint64_t{MaxOutput} << 20}};
  Setup.Arguments = Arguments;
  append_range(Setup.Copies, Copies);
  append_range(Setup.Ignore, Ignore);
  if (!StdinFile.empty())
    if (Error Failure = readText(StdinFile).moveInto(Setup.Stdin))
      return Failure;
  return Setup;
}

/// A given module that does not parse or verify is the verdict `invalid-ir`, not bad input.
static Expected<PassResult> loadFlattened() {
  if (FlattenedFile != "-")
    if (Error Unreadable = readFile(FlattenedFile).takeError())
      return Unreadable;
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M =
      loadInputs({FlattenedFile.getValue()}, Inputs.compileOptions(), Context);
  if (!M && isSourceFile(FlattenedFile))
    return M.takeError();
  if (!M) {
    PassResult Invalid;
    Invalid.Outcome = Verdict::InvalidIR;
    Invalid.Detail = toString(M.takeError());
    return Invalid;
  }
  if (std::string Why = whyNotRunnable(**M); !NoRun && !Why.empty())
    return fileError(FlattenedFile, "cannot run it: " + Why);
  return PassResult::of(**M);
}

static Expected<PassResult> flatten(StringRef Original, const Limits &Limit) {
  if (!FlattenedFile.empty())
    return loadFlattened();
  Expected<PassRunner> Runner = PassRunner::create(Plugins, Passes);
  if (!Runner)
    return Runner.takeError();
  return Runner->run(Original, Passes, Limit);
}

static Expected<Judgement> check(ArrayRef<std::string> Arguments) {
  Progress Status;
  Expected<RunSetup> Setup = readSetup(Arguments);
  if (!Setup)
    return Setup.takeError();

  Status.show("loading");
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M = Inputs.load(Context);
  if (!M)
    return M.takeError();
  auto CannotRun = [](const std::string &Why) {
    return fileError(join(Inputs.paths(), ", "), "cannot run it: " + Why);
  };
  if (std::string Why = whyNotRunnable(**M); !NoRun && !Why.empty())
    return CannotRun(Why + "; --no-run checks the pass alone");
  std::string Original = toBitcode(**M);

  Status.show("flattening");
  Expected<PassResult> Flattened = flatten(Original, Setup->Limit);
  if (!Flattened)
    return Flattened.takeError();
  if (NoRun)
    return judgeWithoutRunning(*Flattened);

  Status.show("running the original and the flattened program");
  Expected<LliExecutor> Lli = LliExecutor::create();
  if (!Lli)
    return Lli.takeError();
  Expected<Judgement> Result = judge(Original, *Flattened, *Lli, *Setup);
  if (Result && Result->Original && !Result->Original->LoadError.empty())
    return CannotRun(Result->Original->LoadError);
  return Result;
}

int main(int argc, char **argv) {
  Tool Self(argc, argv,
            {"Runs a program before and after flattening under lli, and compares stdout,\n"
             "stderr, exit status and files. Words after -- are the program's arguments.\n"
             "The program runs with your rights: this is no security sandbox.\n",
             "rm-struct-check kernel.c testbench.c -O2\n"
             "rm-struct-check app.bc --ignore='^elapsed' --copy=input.pgm -- input.pgm\n"
             "rm-struct-check app.c --passes='rm-struct<whole-program>,default<O2>'\n"
             "rm-struct-check before.ll --flattened=after.ll --json",
             /*TakesProgramArguments=*/true});
  Expected<Judgement> Result = check(Self.programArguments());
  if (!Result)
    return reportError(Result.takeError());

  outs() << (AsJSON ? toIndented(*Result) : Result->describe());
  if (uint64_t Variables = Result->Statistics.variables(); Variables && !AsJSON)
    outs() << "struct variables split: " << Result->Statistics.split() << " of " << Variables
           << "\n";
  if (Result->Outcome == Verdict::Inconclusive)
    return ExitInconclusive;
  return isFinding(Result->Outcome) ? ExitFinding : ExitSuccess;
}
