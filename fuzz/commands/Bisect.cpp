//===- Bisect.cpp - bisect: the commit that brought a finding in ----------===//
//
// `git bisect run` does the search, in a clone. Each step builds only the plugins; this tool and
// its oracle judge every commit.
//
//===----------------------------------------------------------------------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/commands/Git.h"
#include "fuzz/triage/Report.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace rmstruct {

/// The exit codes of a step, as `git bisect run` reads them.
enum StepCode : uint8_t { GoodCommit = 0, BadCommit = 1, UnknownCommit = 125 };

/// The pass if the finding needs it, and those of its plugins that were built in \p Checkout.
static std::vector<std::string> defaultPlugins(const Subject &Tested, const std::string &Checkout) {
  std::vector<std::string> Built;
  for (StringRef Plugin : Tested.Plugins)
    if (Plugin.starts_with(Checkout + "/"))
      Built.push_back("build/lib/" + sys::path::filename(Plugin).str());
  constexpr StringLiteral Pass = "build/lib/RmStruct.so";
  if (!is_contained(Built, Pass) &&
      any_of(listPasses(Tested.Passes), std::mem_fn(&ListedPass::isRmStruct)))
    Built.emplace_back(Pass);
  return Built;
}

static std::string defaultBuild(ArrayRef<std::string> Plugins) {
  std::vector<std::string> Configure = {"cmake",
                                        "-S",
                                        ".",
                                        "-B",
                                        "build",
                                        "--no-warn-unused-cli",
                                        formatv("-DRMSTRUCT_LLVM={0}", LLVM_VERSION_MAJOR)};
  if (std::optional<std::string> Clang = expectedToOptional(findLLVMTool("clang++")))
    Configure.push_back("-DCMAKE_CXX_COMPILER=" + *Clang);
  if (sys::findProgramByName("ninja"))
    Configure.emplace_back("-GNinja");
  std::vector<std::string> Build = {"cmake",
                                    "--build",
                                    "build",
                                    "--parallel",
                                    std::to_string(hardware_concurrency().compute_thread_count()),
                                    "--target"};
  for (StringRef Plugin : Plugins)
    Build.push_back(sys::path::stem(Plugin).str());
  return shellWords(Configure) + " && " + shellWords(Build);
}

static Expected<std::string> stepScript(const BisectRequest &Request, const std::string &Checkout,
                                        const std::string &Log) {
  Expected<Failure> Info = readFailure(Request.Finding);
  if (!Info)
    return Info.takeError();
  const std::vector<std::string> Built =
      Request.Plugins.empty() ? defaultPlugins(Info->Tested, Checkout) : Request.Plugins;
  if (Built.empty())
    return createStringError("name the plugin that a build makes with --plugin=PATH");
  SmallString<128> Finding(Request.Finding);
  std::ignore = sys::fs::make_absolute(Finding);
  std::vector<std::string> Replay = {executablePath(), "replay", Finding.str().str()};
  for (const std::string &Plugin : Built)
    Replay.push_back("--load-pass-plugin=" + Plugin);
  // The first plugin that knows a pass gives it.
  for (const std::string &Plugin : Info->Tested.Plugins)
    if (sys::fs::exists(Plugin) && none_of(Built, [&](StringRef Own) {
          return sys::path::filename(Own) == sys::path::filename(Plugin);
        }))
      Replay.push_back("--load-pass-plugin=" + Plugin);
  return formatv("exec >&2\n"
                 "git log -1 --format='Building %h %s'\n"
                 "sh -c {0} >{1} 2>&1 || {{ tail -n 20 {1}; exit {3}; }\n"
                 "{2}\n"
                 "status=$?\n"
                 "exit $((status > 1 ? {3} : status))\n",
                 shellWords({Request.Build.empty() ? defaultBuild(Built) : Request.Build}),
                 shellWords({Log}), shellWords(Replay), int{UnknownCommit});
}

/// Builds take minutes, so what \p Command prints is shown as it comes, on stderr.
static int runVisibly(const std::string &Folder, ArrayRef<std::string> Command) {
  const std::string Line = "cd " + shellWords({Folder}) + " && exec >&2 " + shellWords(Command);
  return sys::ExecuteAndWait("/bin/sh", {"sh", "-c", Line});
}

static Expected<std::string> resolve(StringRef Checkout, StringRef Flag, const std::string &Name) {
  std::optional<std::string> Commit = expectedToOptional(
      askGit(Checkout, {"rev-parse", "--verify", "--end-of-options", Name + "^{commit}"}));
  if (!Commit)
    return createStringError(Flag + "=" + Name + ": " + Checkout + " has no such commit");
  return *Commit;
}

Expected<ExitCode> bisectMain(const BisectRequest &Request) {
  if (Request.Good.empty())
    return createStringError("name a commit without the fault with --good=REV");
  Expected<std::string> Checkout = askGit(Request.Repository, {"rev-parse", "--show-toplevel"});
  if (!Checkout)
    return fileError(Request.Repository, toString(Checkout.takeError()));
  std::string Good;
  std::string Bad;
  if (Error Problem = joinErrors(resolve(*Checkout, "--good", Request.Good).moveInto(Good),
                                 resolve(*Checkout, "--bad", Request.Bad).moveInto(Bad)))
    return Problem;
  Expected<TemporaryFolder> Scratch = TemporaryFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  const std::string Clone = Scratch->file("clone");
  const std::string Step = Scratch->file("step.sh");
  Expected<std::string> Script = stepScript(Request, *Checkout, Scratch->file("build.log"));
  if (!Script)
    return Script.takeError();
  if (Error Problem = joinErrors(
          writeFileAtomically(Step, *Script),
          askGit(*Checkout, {"clone", "--quiet", "--shared", "--no-checkout", ".", Clone})
              .takeError()))
    return Problem;

  // git takes both ends on trust, and would name a commit whatever they do.
  for (const auto &[Commit, Wanted] : {std::pair(Bad, BadCommit), std::pair(Good, GoodCommit)}) {
    if (Error Problem = askGit(Clone, {"checkout", "--quiet", "--force", Commit}).takeError())
      return Problem;
    const int Code = runVisibly(Clone, {"sh", Step});
    if (Code == Wanted)
      continue;
    const std::string Given =
        Wanted == BadCommit ? "--bad=" + Request.Bad : "--good=" + Request.Good;
    if (Code != GoodCommit && Code != BadCommit)
      return createStringError(Given + ": this commit cannot be built or judged");
    return createStringError(Given + (Code == BadCommit ? ": this commit has the fault too"
                                                        : ": this commit does not have the fault"));
  }

  if (Error Problem = askGit(Clone, {"bisect", "start", Bad, Good}).takeError())
    return Problem;
  if (runVisibly(Clone, {"git", "bisect", "run", "sh", Step}) != 0) {
    outs() << "No single commit can be named: some cannot be built or judged.\n";
    return ExitInconclusive;
  }
  Expected<std::string> First = askGit(Clone, {"log", "-1", "--format=%H %s", "refs/bisect/bad"});
  if (!First)
    return First.takeError();
  outs() << "first bad commit: " << *First << "\n";
  return ExitSuccess;
}

} // namespace rmstruct
