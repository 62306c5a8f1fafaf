//===- Report.cpp - report.md and repro.sh --------------------------------===//

#include "fuzz/triage/Report.h"

#include "driver/Programs.h"
#include "fuzz/triage/PlainCommands.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

std::string shellWords(ArrayRef<std::string> Words) {
  auto Quote = [](const std::string &Word) {
    auto IsPlain = [](char C) { return isAlnum(C) || StringRef("_-+=/.,:").contains(C); };
    if (!Word.empty() && all_of(Word, IsPlain))
      return Word;
    std::string Quoted = "'";
    for (char C : Word)
      Quoted += C == '\'' ? "'\\''" : std::string(1, C);
    return Quoted + "'";
  };
  std::string Text;
  for (const std::string &Word : Words)
    Text += (Text.empty() ? "" : " ") + Quote(Word);
  return Text;
}

static std::string timeoutFlag(const Subject &Tested) {
  return StringRef(formatv("--timeout={0:3}", Tested.Timeout).str()).rtrim('0').rtrim('.').str();
}

std::vector<std::string> pluginFlags(const Subject &Tested) {
  std::vector<std::string> Flags;
  Flags.reserve(Tested.Plugins.size());
  for (const std::string &Plugin : Tested.Plugins)
    Flags.push_back("--load-pass-plugin=" + Plugin);
  return Flags;
}

/// Those that say what runs the pipeline, apart from the plugins.
static std::vector<std::string> toolFlags(const Subject &Tested) {
  std::vector<std::string> Flags = Tested.LLVMOptions;
  if (!Tested.Opt.empty())
    Flags.push_back("--opt=" + Tested.Opt);
  return Flags;
}

std::vector<std::string> flagsFor(const Subject &Tested) {
  std::vector<std::string> Flags = {"--passes=" + Tested.Passes, timeoutFlag(Tested)};
  if (Tested.AnyPass)
    Flags.emplace_back("--any-pass");
  append_range(Flags, pluginFlags(Tested));
  append_range(Flags, toolFlags(Tested));
  return Flags;
}

std::string checkArguments(const Evidence &Case, bool Reduced, const CheckSpelling &Spell) {
  const Failure &Info = Case.Info;
  const Trial T = Reduced ? Case.reducedTrial() : Case.originalTrial();
  std::vector<std::string> Flags = {"--passes=" + T.Passes, "--checks=" + T.Checks.str(),
                                    T.LinksAfterwards ? "--link=after" : "--link=before",
                                    timeoutFlag(Info.Tested)};
  if (T.Checks.has(Check::Optimised) && T.After != DefaultAfter)
    Flags.push_back("--after=" + T.After);
  if (T.AnyPass)
    Flags.emplace_back("--any-pass");
  if (!Info.runs())
    Flags.emplace_back("--no-run");
  for (const std::string &Pattern : Info.Ignore)
    Flags.push_back("--ignore=" + Pattern);
  append_range(Flags, toolFlags(Info.Tested));

  std::string Text = Spell.File(Reduced ? "reduced.ll" : "original.ll") + " " + Spell.Words(Flags);
  if (T.LinksAfterwards)
    Text += " --bench=" + Spell.File(Reduced ? "reduced-bench.ll" : "bench.ll");
  if (!Case.Stdin.empty())
    Text += " --stdin=" + Spell.File("stdin.txt");
  if (!Spell.Rest.empty())
    Text += " " + Spell.Rest;
  return Info.Arguments.empty() ? Text : Text + " -- " + Spell.Words(Info.Arguments);
}

std::string renderScript(const Evidence &Case) {
  if (Case.Info.NeedsOnlyLLVM)
    return renderPlainScript(Case);
  if (const std::vector<std::string> &Test = Case.Info.Tested.Test; !Test.empty())
    return "#!/bin/sh\n# Exits with 1 while the test finds the module interesting, and else with "
           "0.\n"
           "[ -x " +
           shellWords({Test.front()}) + " ] || exit 2\n! " + shellWords(Test) +
           " \"$(dirname -- \"$0\")/reduced.ll\"\n";
  std::string Text =
      "#!/bin/sh\n"
      "# Exits with 1 while the fault is there, and with 0 once it is fixed.\n"
      "# Arguments go to rm-struct-check. RM_STRUCT_CHECK names the one to use; the default is\n"
      "# the one that found the fault, or else the one on PATH.\n"
      "finder=" +
      shellWords({pathInPrefix("bin/rm-struct-check")}) +
      "\n"
      "[ -x \"$finder\" ] || finder=rm-struct-check\n"
      "here=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd) || exit 2\n";
  if (!Case.Info.Tested.Plugins.empty())
    Text += "# A plugin among the arguments replaces those that the fault was found with.\n"
            "case \" $*\" in\n"
            "*' --load-pass-plugin'* | *' -load-pass-plugin'*) ;;\n"
            "*) set -- " +
            shellWords(pluginFlags(Case.Info.Tested)) + " \"$@\" ;;\nesac\n";
  const CheckSpelling Spell = {[](StringRef Name) { return "\"$here/" + Name.str() + "\""; },
                               "\"$@\"", shellWords};
  for (bool Reduced : {true, false})
    Text +=
        "\"${RM_STRUCT_CHECK:-$finder}\" " + checkArguments(Case, Reduced, Spell) + " || exit\n";
  return Text;
}

/// A code block whose fence is longer than any that \p Text holds.
static std::string fenced(StringRef Language, StringRef Text) {
  constexpr size_t MaxBytes = 20000;
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  return (Fence + Language + "\n" + Text.take_front(MaxBytes).trim('\n') +
          (Text.size() > MaxBytes ? "\n[cut]\n" : "\n") + Fence + "\n\n")
      .str();
}

static std::string origin(const Failure &Info) {
  std::string Text = "program:  " + Info.Program.name() + "\nfamily:   " + Info.Family + "\n";
  if (!Info.SourceName.empty())
    Text += "compiled: clang -O" + std::to_string(Info.Build.Compile.OptLevel) + " " +
            shellWords(Info.Build.Compile.Flags) + " " + Info.SourceName + "\n";
  if (!Info.Build.Preparation.empty())
    Text += "then:     opt " + shellWords({"-passes=" + Info.Build.Preparation}) + "\n";
  Text += "tested:   " + Info.Tested.Passes + "\nmode:     " + Info.mode().str() + "\n";
  if (const std::vector<std::string> Flags = toolFlags(Info.Tested); !Flags.empty())
    Text += "with:     " + shellWords(Flags) + "\n";
  return Text + "versions: " + Info.Versions + "\n";
}

std::string renderReport(const Evidence &Case, uint64_t Count) {
  const Failure &Info = Case.Info;
  std::string Title = Info.cause().title();
  std::ranges::replace(Title, '`', '\'');
  std::string Text = "# `" + Title + "`\n\n";
  Text += "Seen in " + std::to_string(Count) + (Count == 1 ? " program.\n\n" : " programs.\n\n");
  Text +=
      fenced("text", "culprit:  " + Info.culpritText() + "\npipeline: " + Info.shortestPipeline() +
                         "\ncommit:   " + (Info.Commit.empty() ? "unknown" : Info.Commit));
  Text += fenced("text", Info.Description);
  for (const std::string &Note : Info.Notes)
    Text += Note + "\n\n";

  Text += "## To reproduce\n\nRun `repro.sh`, or save the module as `reduced.ll` and run:\n\n";
  const CheckSpelling Spell = {[](StringRef Name) { return Name.str(); },
                               shellWords(pluginFlags(Info.Tested)), shellWords};
  const std::optional<std::string> Plain = plainCommands(Case, Spell);
  if (!Info.Tested.Test.empty())
    Text += fenced("sh", shellWords(Info.Tested.Test) + " reduced.ll");
  else
    Text += fenced(
        "sh", Plain.value_or("rm-struct-check " + checkArguments(Case, /*Reduced=*/true, Spell)));
  Text += fenced("llvm", Case.Reduced);
  if (!Case.ReducedBench.empty())
    Text += "Its bench, `reduced-bench.ll`:\n\n" + fenced("llvm", Case.ReducedBench);
  if (Plain && Info.FaultOfLLVM && !Case.Flattened.empty())
    Text += "## The input of opt\n\nThe pipeline makes this of it. Save it as `flattened.ll`.\n\n" +
            fenced("llvm", Case.Flattened);
  else if (!Case.Flattened.empty() && Info.showsCause())
    Text += "## After the pipeline\n\n" + fenced("llvm", Case.Flattened);
  if (!Case.ReducedSource.empty())
    Text += "## Reduced source\n\n" + fenced("c", Case.ReducedSource);
  return Text + "## Origin\n\n" + fenced("text", origin(Info));
}

} // namespace rmstruct
