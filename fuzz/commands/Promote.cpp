//===- Promote.cpp - promote: a finding as a regression test --------------===//

#include "fuzz/commands/Commands.h"

#include "driver/Files.h"
#include "driver/Programs.h"
#include "fuzz/commands/Revisit.h"
#include "fuzz/triage/Report.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// As lit and then the shell read them back.
static std::string litWords(ArrayRef<std::string> Words) {
  std::string Text;
  for (char C : shellWords(Words))
    Text.append(C == '%' ? 2 : 1, C);
  return Text;
}

static std::string pluginFlagsInLit(const Subject &Tested) {
  std::string Flags;
  for (const std::string &Plugin : Tested.Plugins) {
    const std::string Own = "lib/" + sys::path::filename(Plugin).str();
    const bool InBuild = sys::fs::equivalent(Plugin, pathInPrefix(Own));
    if (!InBuild)
      reportWarning("the test names " + Plugin + " by its absolute path");
    Flags += std::string(Flags.empty() ? "" : " ") +
             "--load-pass-plugin=" + (InBuild ? "%build/" + litWords({Own}) : litWords({Plugin}));
  }
  return Flags;
}

static std::string pathOfTest(std::string Output, const std::string &Id) {
  if (Output.empty())
    Output = sys::fs::is_directory("fuzz/test") ? "fuzz/test/regressions" : ".";
  return StringRef(Output).ends_with(".ll") ? Output : Output + "/" + Id + ".ll";
}

/// By path. The module is the test itself, and lit takes nothing in Inputs/ for one.
static Expected<std::map<std::string, std::string>> filesOfTest(const Evidence &Case,
                                                                const std::string &Path) {
  std::map<std::string, std::string> Files;
  auto Place = [&](StringRef Name) -> std::string {
    if (Name == "reduced.ll")
      return "%s";
    const std::string Input = ("Inputs/" + sys::path::stem(Path) + "." + Name).str();
    SmallString<128> Beside = sys::path::parent_path(Path);
    sys::path::append(Beside, Input);
    Files[Beside.str().str()] = Name == "stdin.txt" ? Case.Stdin : Case.ReducedBench;
    return "%S/" + litWords({Input});
  };
  const std::vector<std::string> &Test = Case.Info.Tested.Test;
  const std::string Command =
      !Test.empty() ? "not " + litWords(Test) + " %s"
                    : "rm-struct-check " +
                          checkArguments(Case, /*Reduced=*/true,
                                         {Place, pluginFlagsInLit(Case.Info.Tested), litWords});
  if (StringRef(Command).find_first_of("\r\n") != StringRef::npos)
    return createStringError("a RUN line cannot hold this finding's arguments: one has a newline");
  // After END, lit takes no text in the module for a directive.
  Files[Path] = "; RUN: " + Command + "\n; END.\n\n; Was: " +
                StringRef(Case.Info.cause().title()).split('\n').first.str() + "\n\n" +
                StringRef(Case.Reduced).ltrim('\n').str();
  return Files;
}

Expected<ExitCode> promoteMain(StringRef Folder, StringRef Output, const SubjectChanges &Tested) {
  Expected<Revisit> Old = Revisit::load(Folder, Tested);
  if (!Old)
    return Old.takeError();
  const std::string Path = pathOfTest(Output.str(), Old->Case.Info.id());
  Expected<std::map<std::string, std::string>> Files = filesOfTest(Old->Case, Path);
  if (!Files)
    return Files.takeError();
  for (const auto &[Name, Text] : *Files)
    if (sys::fs::exists(Name) && expectedToOptional(readText(Name)) != Text)
      return fileError(Name, "exists and differs; remove it, or choose another --out");
  Expected<Judgement> Now = Old->Tools.replay(Old->Case.reducedTrial());
  if (!Now)
    return Now.takeError();
  if (Now->Outcome == Verdict::Inconclusive) {
    outs() << Now->describe() << "No test was written, since it could never pass.\n";
    return ExitInconclusive;
  }

  for (const auto &[Name, Text] : *Files) {
    if (sys::path::has_parent_path(Name))
      if (Error Problem = createFolder(sys::path::parent_path(Name)))
        return Problem;
    if (Error Problem = writeFileAtomically(Name, Text))
      return Problem;
    outs() << "Wrote " << Name << "\n";
  }
  if (isFinding(Now->Outcome))
    outs() << "The test fails (" << nameOf(Now->Outcome) << ") until the fault is fixed.\n";
  else
    outs() << "The test passes: the fault is fixed already.\n";
  return ExitSuccess;
}

} // namespace rmstruct
