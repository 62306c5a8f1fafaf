//===- rm-struct-campaign.cpp - The command line of campaigns -------------===//

#include "fuzz/campaign/Status.h"
#include "fuzz/commands/Commands.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

#include <csignal>

using namespace llvm;
using namespace rmstruct;

static cl::SubCommand Run("run", "Generate, check and triage programs, or resume doing so");
static cl::SubCommand Status("status", "Show what a campaign has done and found");
static cl::SubCommand Reduce("reduce", "Make a finding of a failing file, or shrink one further");
static cl::SubCommand Replay("replay", "Say which findings are fixed");
static cl::SubCommand Compare("compare", "List the findings that earlier campaigns do not have");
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
static cl::opt<std::string> ProgramName(cl::Positional, Of{{&Generate}, "", "GENERATOR-SEED"});
static cl::opt<std::string> Out("out", Of{{&Run, &Submit, &Merge, &Reduce, &Status, &Replay},
                                          "folder",
                                          "The campaign's folder"});

static cl::opt<std::string> Seeds("seeds", Of{{&Run, &Submit},
                                              "first-last",
                                              "Default: 1-100, or from 1 upwards with --time"});
static cl::opt<std::string>
    Time("time", Of{{&Run, &Submit}, "duration", "Start no program after this, as in 8h or 90s"});
static cl::opt<unsigned>
    Jobs("jobs", Of{{&Run, &Submit}, "count", "Default: one for each core; for submit, 1 a task"});
static cl::opt<std::string>
    Generator("generator", Of{{&Run, &Submit}, "name", "csmith, structs or all (the default)"});
static cl::opt<unsigned>
    MaxFailures("max-failures", cl::init(RunOptions().MaxFailures),
                Of{{&Run, &Submit}, "count", "Stop after this many failures (default: 1000)"});

static cl::opt<std::string> Passes("passes",
                                   Of{{&Run, &Submit, &Reduce, &Replay},
                                      "pipeline",
                                      "The pipeline (default: rm-struct<whole-program>)"});
static cl::list<std::string> Plugins("load-pass-plugin",
                                     Of{{&Run, &Submit, &Reduce, &Replay},
                                        "file",
                                        "Load passes, such as a patched rm-struct"});
static cl::opt<double> Timeout("timeout", Of{{&Run, &Submit, &Reduce, &Replay},
                                             "seconds",
                                             "For the pipeline and for each run (default: 10)"});

static cl::opt<std::string> ReduceTime("reduce-time", cl::init("5m"),
                                       Of{{&Run, &Submit, &Reduce},
                                          "duration",
                                          "For each reduction; 0 for none (default: 5m)"});
static cl::opt<std::string> CViseTime("cvise-time", cl::init("0"),
                                      Of{{&Run, &Submit, &Reduce},
                                         "duration",
                                         "Also reduce the source with C-Vise, for this long"});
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
static cl::opt<bool> AsJSON("json", Of{{&Status}, "", "Print the status as JSON"});

static cl::opt<unsigned> Shards("shards", cl::init(10),
                                Of{{&Submit}, "count", "The number of tasks (default: 10)"});
static cl::list<std::string>
    SbatchFlags("sbatch", Of{{&Submit}, "flag", "A flag for sbatch, as in --sbatch=--partition=x"});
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

static Error readBudget(ReductionBudget &Budget) {
  return joinErrors(readDuration(ReduceTime, Budget.Seconds),
                    readDuration(CViseTime, Budget.SourceSeconds));
}

static Expected<SubjectChanges> readSubject() {
  if (Timeout.getNumOccurrences() && !(Timeout > 0))
    return createStringError("--timeout must be above zero");
  SubjectChanges Changes = {ifGiven(Passes), std::nullopt, ifGiven(Timeout)};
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

static Expected<RunRequest> readRunRequest(const SubjectChanges &Tested) {
  RunRequest Request = {Out, Tested, ifGiven(Generator), std::nullopt, {}};
  if (Request.Generator && Generator != "all" && !isGenerator(Generator))
    return createStringError("--generator=" + Generator + ": expected csmith, structs or all");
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
  if (Error Problem =
          joinErrors(readDuration(Time, Options.Seconds), readBudget(Options.Triage.Budget)))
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
                           {}};
  if (Error Problem = readBudget(Request.Budget))
    return Problem;
  return reduceMain(Request);
}

static Expected<ExitCode> showStatus(ArrayRef<std::string> Paths) {
  if (Paths.size() != 1)
    return createStringError("status takes one folder");
  Expected<Campaign> Store = Campaign::read(Paths.front());
  if (!Store)
    return Store.takeError();
  outs() << (AsJSON ? toIndented(statusJSON(*Store)) : statusText(*Store));
  return ExitSuccess;
}

static Expected<ExitCode> printProgram() {
  auto [Name, Seed] = StringRef(ProgramName).split('-');
  ProgramId Program = {Name.str()};
  if (!isGenerator(Name) || Seed.getAsInteger(10, Program.Seed))
    return createStringError("expected a program such as csmith-17 or structs-17");
  Expected<std::optional<std::string>> Source = generateProgram(Program);
  if (!Source)
    return Source.takeError();
  if (!*Source)
    return fileError(Program.name(), "the generator fails on this seed");
  outs() << **Source;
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

  if ((Run || Submit || Merge) && Out.empty())
    return createStringError("name the campaign's folder with --out=DIR");
  if (Merge)
    return mergeMain(Out, Folders);
  if (Run || Submit) {
    Expected<RunRequest> Request = readRunRequest(*Tested);
    if (!Request)
      return Request.takeError();
    if (Run)
      return runMain(*Request);
    return submitMain(*Request, {Shards, {SbatchFlags.begin(), SbatchFlags.end()}, Wait, DryRun});
  }

  if (!Status && !Replay && !Compare)
    return createStringError("no subcommand; see --help");
  std::vector<std::string> Paths(Folders.begin(), Folders.end());
  if (!Out.empty())
    Paths.push_back(Out);
  if (Paths.empty())
    return createStringError("no folder; see --help");
  if (Status)
    return showStatus(Paths);
  if (Compare)
    return compareMain(Paths.front(), ArrayRef(Paths).drop_front());
  if (SourceFile.empty())
    return replayMain(Paths, *Tested);
  if (Paths.size() != 1)
    return createStringError("--source takes one finding");
  return replaySourceMain(Paths.front(), SourceFile, *Tested);
}

int main(int argc, char **argv) {
  Tool Self(argc, argv,
            {"Tests the pass on generated programs, and reduces what fails to a short list of\n"
             "findings. Each subcommand has its own --help.\n",
             "rm-struct-campaign run --out=night --time=8h\n"
             "rm-struct-campaign status night\n"
             "rm-struct-campaign replay night\n"
             "rm-struct-campaign reduce failing.c -O2 --out=night\n"
             "rm-struct-campaign compare night earlier-night\n"
             "rm-struct-campaign submit --out=big --seeds=1-500000 --shards=100\n"
             "rm-struct-campaign merge --out=big",
             /*TakesProgramArguments=*/true});
  // A write beyond a quota then fails as one to a full disk does.
  signal(SIGXFSZ, SIG_IGN);
  Expected<ExitCode> Code = dispatch(Self.programArguments());
  return Code ? *Code : reportError(Code.takeError());
}
