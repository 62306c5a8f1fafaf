//===- rm-struct-campaign.cpp - The command line of campaigns -------------===//

#include "driver/Outputs.h"
#include "fuzz/commands/Commands.h"
#include "fuzz/generate/Modes.h"
#include "oracle/pipeline/LLVMOptions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/Threading.h"

#include <csignal>

using namespace llvm;
using namespace rmstruct;

static cl::SubCommand Run("run", "Generate, check and triage programs, or resume doing so");
static cl::SubCommand Status("status", "Show what a campaign has done and found");
static cl::SubCommand Reduce("reduce", "Make a finding of a failing file, or shrink one further");
static cl::SubCommand Replay("replay", "Say which findings are fixed");
static cl::SubCommand Compare("compare", "List the findings that earlier campaigns do not have");
static cl::SubCommand Promote("promote", "Write a regression test for a finding");
static cl::SubCommand Bisect("bisect", "Name the commit that brought a finding in");
static cl::SubCommand Merge("merge", "Join campaigns and group their findings afresh");
static cl::SubCommand Submit("submit", "Run a campaign as a Slurm job array");
static cl::SubCommand Generate("generate",
                               "Print the program that a name such as csmith-17 stands for");

namespace {
/// Declares an option's subcommands, its category and its help in one modifier.
struct Of {
  std::vector<cl::SubCommand *> Commands;
  StringRef Value;
  StringRef Help;

  void apply(cl::Option &Option) const {
    for (cl::SubCommand *Command : Commands)
      Option.addSubCommand(*Command);
    Option.addCategory(toolCategory());
    Option.setValueStr(Value);
    Option.setDescription(Help);
  }
};
} // namespace

static InputOptions Inputs(Reduce);
static cl::list<std::string> Folders(cl::Positional,
                                     Of{{&Status, &Replay, &Compare, &Merge}, "", "FOLDER..."});
static cl::opt<std::string> FindingFolder(cl::Positional, Of{{&Promote, &Bisect}, "", "FINDING"});
static cl::opt<std::string> ProgramName(cl::Positional, Of{{&Generate}, "", "GENERATOR-SEED"});
static cl::opt<std::string> Out("out", Of{{&Run, &Submit, &Merge, &Reduce, &Status, &Replay},
                                          "folder",
                                          "The campaign's folder"});

static cl::opt<std::string>
    Seeds("seeds", Of{{&Run, &Submit},
                      "first-last",
                      "Default: 1-100, 1-3 for a corpus, or from 1 upwards with --time"});
static cl::opt<std::string>
    Time("time", Of{{&Run, &Submit}, "duration", "Start no program after this, as in 8h or 90s"});
static cl::opt<unsigned>
    Jobs("jobs", Of{{&Run, &Submit}, "count", "Default: one for each core; for submit, 1 a task"});
static cl::opt<std::string> Generator(
    "generator",
    Of{{&Run, &Submit}, "names", "csmith, structs, policies of structs, or all (the default)"});
static cl::list<std::string>
    Modes("modes", cl::CommaSeparated,
          Of{{&Run, &Submit},
             "names",
             "Some of whole-program, library, top and top-linked (the default), and every-top"});
static cl::opt<std::string> CorpusFolder(
    "corpus",
    Of{{&Run, &Submit}, "folder", "Check your own programs, in every mode and at every level"});
static cl::list<std::string> CorpusFlags(
    "cflags",
    Of{{&Run, &Submit}, "flags", "For clang on the corpus, split and quoted as in a shell"});
static cl::opt<std::string> Commit("commit", Of{{&Run, &Submit, &Reduce},
                                                "revision",
                                                "What findings record as the commit under test"});
static cl::opt<unsigned>
    MaxFailures("max-failures", cl::init(RunOptions().MaxFailures),
                Of{{&Run, &Submit}, "count", "Stop after this many failures (default: 1000)"});

static cl::opt<std::string> Passes("passes", Of{{&Run, &Submit, &Reduce, &Replay, &Promote},
                                                "pipeline",
                                                "The pipeline (default: rm-struct in every mode)"});
static cl::opt<bool> AnyPass("any-pass", Of{{&Run, &Submit, &Reduce, &Replay},
                                            "",
                                            "The pipeline is not meant to remove structs"});
static cl::list<std::string> Plugins("load-pass-plugin",
                                     Of{{&Run, &Submit, &Reduce, &Replay, &Promote},
                                        "file",
                                        "Load passes, such as a patched rm-struct"});
static cl::opt<std::string> OptFile("opt", Of{{&Run, &Submit, &Reduce, &Replay, &Promote},
                                              "path",
                                              "Run the pipeline in this opt, not in the tool"});
static cl::opt<std::string>
    TestScript("test",
               Of{{&Reduce},
                  "script",
                  "As for llvm-reduce: it gets a module, and exits with 0 if that is interesting"});
static cl::list<std::string>
    TestArguments("test-arg", Of{{&Reduce}, "word", "An argument of that test, before the module"});
static cl::opt<bool> Records(
    "record",
    Of{{&Replay}, "", "Keep the result in each campaign, to tell when a fixed fault comes back"});
static cl::opt<double> Timeout("timeout", Of{{&Run, &Submit, &Reduce, &Replay, &Promote},
                                             "seconds",
                                             "For the pipeline and for each run (default: 10)"});

static cl::opt<std::string>
    ReduceTime("reduce-time", cl::init("5m"),
               Of{{&Run, &Submit, &Reduce},
                  "duration",
                  "For each reduction; 0 for none (default: 5m, less in a short run)"});
static cl::opt<std::string> CViseTime(
    "cvise-time", cl::init("0"),
    Of{{&Run, &Submit, &Reduce},
       "duration",
       "For C-Vise, on the source of each finding; 0 for none (default: 1m if it is installed)"});
static cl::opt<bool>
    ReduceAll("reduce-all",
              Of{{&Run, &Submit}, "", "Reduce every failure, not a sample of each fault's"});

static cl::list<std::string>
    Ignore("ignore", Of{{&Reduce}, "regex", "Leave matching lines out of the comparison"});
static cl::opt<std::string>
    StdinFile("stdin", Of{{&Reduce}, "file", "What the program reads (default: nothing)"});
static cl::opt<std::string>
    SourceFile("source",
               Of{{&Replay}, "file", "Exit with 1 if this source shows the finding's fault"});
static cl::opt<bool> AsJSON("json",
                            Of{{&Status, &Replay, &Compare}, "", "Print the result as JSON"});
static cl::opt<std::string> KnownFile("known",
                                      Of{{&Run, &Submit, &Merge, &Status, &Replay, &Compare},
                                         "file",
                                         "Accepted findings, an ID and a link on each line"});
static cl::opt<std::string>
    JUnitFile("junit", Of{{&Run, &Merge, &Status}, "file", "Also write the status as JUnit XML"});
static cl::opt<std::string> MarkdownFile("markdown", Of{{&Run, &Merge, &Status},
                                                        "file",
                                                        "Also write the status as Markdown"});

static cl::opt<std::string> TestFile(
    "out",
    Of{{&Promote}, "path", "The test, or its folder (default: fuzz/test/regressions, or here)"});
static cl::opt<std::string> TestFileAlias("o", Of{{&Promote}, "path", "The same as --out"});

static cl::opt<std::string> Good("good", Of{{&Bisect}, "revision", "A commit without the fault"});
static cl::opt<std::string>
    Bad("bad", cl::init("HEAD"),
        Of{{&Bisect}, "revision", "A commit with the fault (default: HEAD)"});
static cl::opt<std::string> Repository(
    "repository", cl::init("."),
    Of{{&Bisect}, "folder", "The git repository, which is left as it is (default: here)"});
static cl::opt<std::string> BuildCommand(
    "build",
    Of{{&Bisect}, "command", "Builds the plugins in a checkout (default: CMake, into build/)"});
static cl::list<std::string> BuiltPlugins(
    "plugin",
    Of{{&Bisect}, "path", "A plugin that the build makes (default: build/lib/RmStruct.so)"});

static cl::opt<unsigned> Shards("shards", cl::init(10),
                                Of{{&Submit}, "count", "The number of tasks (default: 10)"});
static cl::list<std::string>
    SbatchFlags("sbatch", Of{{&Submit}, "flag", "A flag for sbatch, as in --sbatch=--partition=x"});
static cl::opt<unsigned>
    MaxArraySize("max-array-size", cl::init(SubmitRequest().MaxArraySize),
                 Of{{&Submit}, "count", "The cluster's MaxArraySize (default: 1001, as Slurm's)"});
static cl::opt<bool> Wait("wait", Of{{&Submit}, "", "Wait for the tasks, and merge their shards"});
static cl::opt<bool> DryRun("dry-run",
                            Of{{&Submit}, "", "Write job.sh, and only print the sbatch command"});

template <typename Value> static std::optional<Value> ifGiven(const cl::opt<Value> &Option) {
  return Option.getNumOccurrences() ? std::optional(Option.getValue()) : std::nullopt;
}

/// Reads "90", "90s", "1.5h" or "1h30m" into \p Seconds.
static Error readDuration(const cl::opt<std::string> &Option, double &Seconds) {
  static const std::map<StringRef, double> Units = {
      {"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  Seconds = 0;
  for (StringRef Rest = Option; !Rest.empty();) {
    StringRef Number = Rest.take_while([](char C) { return isDigit(C) || C == '.'; });
    auto Unit = Units.find(Rest.substr(Number.size(), 1));
    double Amount = 0;
    if (Number.empty() || !to_float(Number, Amount) || Unit == Units.end())
      return createStringError("--" + Option.ArgStr + "=" + Option.getValue() +
                               ": expected a duration such as 90s, 30m or 8h");
    Seconds += Amount * Unit->second;
    Rest = Rest.substr(Number.size() + 1);
  }
  return Error::success();
}

/// \p RunSeconds is zero if the command has no limit of its own.
static Error readBudget(ReductionBudget &Budget, double RunSeconds = 0) {
  if (Error Problem = joinErrors(readDuration(ReduceTime, Budget.Seconds),
                                 readDuration(CViseTime, Budget.SourceSeconds)))
    return Problem;
  // One stubborn module must not take much of a short run.
  if (RunSeconds > 0 && !ReduceTime.getNumOccurrences())
    Budget.Seconds = std::clamp(RunSeconds / 20, 20.0, Budget.Seconds);
  if (!CViseTime.getNumOccurrences() && !errorToBool(findCVise().takeError()))
    Budget.SourceSeconds =
        std::min({60.0, Budget.Seconds, RunSeconds > 0 ? RunSeconds / 20 : 60.0});
  // C-Vise needs this long for its first steps.
  constexpr double LeastOfUse = 15;
  if (!CViseTime.getNumOccurrences() && Budget.SourceSeconds < LeastOfUse)
    Budget.SourceSeconds = 0;
  return Error::success();
}

static Expected<SubjectChanges> readSubject() {
  if (Timeout.getNumOccurrences() && !(Timeout > 0))
    return createStringError("--timeout must be above zero");
  SubjectChanges Changes = {ifGiven(Passes), std::nullopt,  ifGiven(Timeout), ifGiven(AnyPass),
                            std::nullopt,    llvmOptions(), std::nullopt};
  if (OptFile.getNumOccurrences())
    if (Error Problem = locateProgram(OptFile).moveInto(Changes.Opt))
      return Problem;
  if (TestScript.empty() ? !TestArguments.empty()
                         : Changes.Passes || Changes.Opt || !Plugins.empty())
    return createStringError(
        "--test takes the place of --passes, --opt and plugins, and --test-arg needs it");
  if (!TestScript.empty()) {
    // As in llvm-reduce, a bare name is a file here.
    Expected<std::string> Script = locateProgram(
        sys::fs::exists(TestScript) && !TestScript.starts_with('/') ? "./" + TestScript
                                                                    : TestScript.getValue());
    if (!Script)
      return Script.takeError();
    append_range(Changes.Test.emplace(1, *Script), TestArguments);
  }
  if (!Plugins.empty())
    Changes.Plugins.emplace();
  for (const std::string &Plugin : Plugins) {
    SmallString<128> Path;
    if (std::error_code Problem = sys::fs::real_path(Plugin, Path))
      return fileError(Plugin, Problem.message());
    Changes.Plugins->emplace_back(Path.str());
  }
  return Changes;
}

static Expected<Presentation> readPresentation(ArrayRef<std::string> Campaigns) {
  std::vector<std::string> Taken = {KnownFile};
  for (const std::string &Folder : Campaigns)
    Taken.insert(Taken.end(), {Folder + "/campaign.json", Folder + "/results.jsonl"});
  if (Error Problem = checkOutputs(Taken, {{"--junit", JUnitFile}, {"--markdown", MarkdownFile}}))
    return Problem;
  Expected<KnownFindings> Known = KnownFindings::read(KnownFile);
  if (!Known)
    return Known.takeError();
  return Presentation{std::move(*Known), AsJSON, JUnitFile, MarkdownFile};
}

/// Which programs to check, and in which modes.
static Error readPrograms(RunRequest &Request) {
  Request.Generator = ifGiven(Generator);
  const std::vector<std::string> Names = generatorNames();
  if (Request.Generator && Generator != "all" && Generator != "none")
    for (StringRef Name : split(Generator, ','))
      if (!is_contained(Names, Name))
        return createStringError("--generator=" + Generator +
                                 ": expected csmith, structs or all, or some of " +
                                 join(drop_begin(Names, 2), ", "));
  for (const std::string &Mode : Modes)
    if (!is_contained(AllModes, Mode) && Mode != EveryTopMode)
      return createStringError("--modes=" + Mode + ": expected some of " + join(AllModes, ", ") +
                               ", " + EveryTopMode);
  if (!Modes.empty())
    Request.Modes.emplace(Modes.begin(), Modes.end());

  if (CorpusFolder.getNumOccurrences()) {
    SmallString<128> Path;
    if (std::error_code Problem = sys::fs::real_path(CorpusFolder, Path))
      return fileError(CorpusFolder, Problem.message());
    Request.CorpusFolder = Path.str();
  }
  BumpPtrAllocator Storage;
  StringSaver Saver(Storage);
  SmallVector<const char *> Words;
  for (const std::string &List : CorpusFlags)
    cl::TokenizeGNUCommandLine(List, Saver, Words);
  if (!CorpusFlags.empty())
    Request.CorpusFlags = withAbsoluteIncludes({Words.begin(), Words.end()});
  return Error::success();
}

static Expected<RunRequest> readRunRequest(const SubjectChanges &Tested, const Presentation &Show) {
  RunRequest Request;
  Request.Folder = Out;
  Request.Tested = Tested;
  Request.Commit = ifGiven(Commit);
  Request.Show = Show;
  if (Error Problem = readPrograms(Request))
    return Problem;
  if (Seeds.getNumOccurrences()) {
    auto [From, To] = StringRef(Seeds).split('-');
    auto &[First, Last] = Request.Seeds.emplace();
    if (From.getAsInteger(10, First) || (From == Seeds ? From : To).getAsInteger(10, Last) ||
        First > Last || Last > MaxSeed)
      return createStringError("--seeds=" + Seeds + ": expected FIRST-LAST, in order, up to " +
                               Twine(MaxSeed));
  }

  RunOptions &Options = Request.Options;
  Options.Jobs = ifGiven(Jobs).value_or(Submit ? 1 : hardware_concurrency().compute_thread_count());
  Options.MaxFailures = MaxFailures;
  Options.Triage.ReduceAll = ReduceAll;
  Options.Triage.Accepted = Show.Known;
  if (Error Problem = readDuration(Time, Options.Seconds))
    return Problem;
  if (Error Problem = readBudget(Options.Triage.Budget, Options.Seconds))
    return Problem;
  if (!Options.Jobs || !MaxFailures || !Shards ||
      (Time.getNumOccurrences() && Options.Seconds == 0))
    return createStringError("--jobs, --time, --max-failures and --shards must be above zero");
  return Request;
}

static Expected<ExitCode> reduce(const SubjectChanges &Tested, ArrayRef<std::string> Arguments) {
  if (Error Problem = validateIgnored(Ignore))
    return Problem;
  ReduceRequest Request = {Inputs.paths(),
                           Inputs.compileOptions(),
                           ifGiven(Out).value_or("reduced"),
                           Tested,
                           Arguments,
                           {Ignore.begin(), Ignore.end()},
                           StdinFile,
                           {},
                           ifGiven(Commit)};
  if (Error Problem = readBudget(Request.Budget))
    return Problem;
  return reduceMain(Request);
}

static Expected<ExitCode> status(ArrayRef<std::string> Paths, const Presentation &Show) {
  if (Paths.size() != 1)
    return createStringError("status takes one folder");
  Expected<Campaign> Store = Campaign::read(Paths.front());
  if (!Store)
    return Store.takeError();
  if (Error Problem = showStatus(*Store, Show))
    return Problem;
  return ExitSuccess;
}

static Expected<ExitCode> printProgram() {
  auto [Name, Seed] = StringRef(ProgramName).rsplit('-');
  ProgramId Program = {Name.str()};
  if (!is_contained(generatorNames(), Name) || Seed.getAsInteger(10, Program.Seed))
    return createStringError("expected a program such as csmith-17 or structs-17");
  Expected<std::optional<TestProgram>> Made = generateTestProgram(Program);
  if (!Made)
    return Made.takeError();
  if (!*Made)
    return fileError(Program.name(), "the generator fails on this seed");
  outs() << (*Made)->Source << (*Made)->Bench;
  return ExitSuccess;
}

static Expected<ExitCode> dispatch(ArrayRef<std::string> ProgramArguments) {
  Expected<SubjectChanges> Tested = readSubject();
  if (!Tested)
    return Tested.takeError();
  if (Reduce)
    return reduce(*Tested, ProgramArguments);
  if (!ProgramArguments.empty())
    return createStringError("only reduce takes arguments after --");
  if (Generate)
    return printProgram();

  if ((Promote || Bisect) && !isFailureFolder(FindingFolder))
    return createStringError(FindingFolder.empty()
                                 ? "name a finding's folder; see --help"
                                 : FindingFolder + ": is not a finding: it has no finding.json");
  if (Promote)
    return promoteMain(FindingFolder, ifGiven(TestFile).value_or(TestFileAlias), *Tested);
  if (Bisect)
    return bisectMain({FindingFolder,
                       Repository,
                       Good,
                       Bad,
                       BuildCommand,
                       {BuiltPlugins.begin(), BuiltPlugins.end()}});

  std::vector<std::string> Paths(Folders.begin(), Folders.end());
  if (!Out.empty())
    Paths.push_back(Out);
  Expected<Presentation> Show = readPresentation(Paths);
  if (!Show)
    return Show.takeError();
  if ((Run || Submit || Merge) && Out.empty())
    return createStringError("name the campaign's folder with --out=DIR");
  if (Merge)
    return mergeMain(Out, Folders, *Show);
  if (Run || Submit) {
    Expected<RunRequest> Request = readRunRequest(*Tested, *Show);
    if (!Request)
      return Request.takeError();
    if (Run)
      return runMain(*Request);
    return submitMain(
        *Request, {Shards, {SbatchFlags.begin(), SbatchFlags.end()}, Wait, DryRun, MaxArraySize});
  }

  if (!Status && !Replay && !Compare)
    return createStringError("no subcommand; see --help");
  if (Paths.empty())
    return createStringError("no folder; see --help");
  if (Status)
    return status(Paths, *Show);
  if (Compare)
    return compareMain(Paths.front(), ArrayRef(Paths).drop_front(), *Show);
  if (SourceFile.empty())
    return replayMain(Paths, *Tested, *Show, Records);
  if (Paths.size() != 1)
    return createStringError("--source takes one finding");
  return replaySourceMain(Paths.front(), SourceFile, *Tested);
}

int main(int argc, char **argv) {
  Tool Self(argc, argv,
            {"Tests the pass on generated programs, and reduces what fails to a short list of\n"
             "findings. Each subcommand has its own --help.\n",
             "rm-struct-campaign run --out=night --time=8h\n"
             "rm-struct-campaign run --out=mine --corpus=my-programs\n"
             "rm-struct-campaign run --out=gvn --any-pass --passes=sroa,gvn\n"
             "rm-struct-campaign status night --junit=night.xml\n"
             "rm-struct-campaign promote night/findings/mismatch-3fa2c1\n"
             "rm-struct-campaign bisect night/findings/mismatch-3fa2c1 --good=HEAD~20\n"
             "rm-struct-campaign replay night\n"
             "rm-struct-campaign reduce failing.c -O2 --out=night\n"
             "rm-struct-campaign compare night earlier-night\n"
             "rm-struct-campaign submit --out=big --seeds=1-500000 --shards=100\n"
             "rm-struct-campaign merge --out=big",
             /*TakesProgramArguments=*/true});
  noteLLVMOptions(argc, argv);
  // A write beyond a quota then fails as one to a full disk does.
  signal(SIGXFSZ, SIG_IGN);
  Expected<ExitCode> Code = dispatch(Self.programArguments());
  return Code ? *Code : reportError(Code.takeError());
}
