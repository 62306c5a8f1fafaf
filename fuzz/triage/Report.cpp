//===- Report.cpp - report.md and repro.sh --------------------------------===//

#include "fuzz/triage/Report.h"

#include "driver/Programs.h"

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

std::vector<std::string> flagsFor(const Subject &Tested) {
  std::vector<std::string> Flags = {"--passes=" + Tested.Passes,
                                    formatv("--timeout={0:3}", Tested.Timeout).str()};
  Flags.back() = StringRef(Flags.back()).rtrim('0').rtrim('.').str();
  for (const std::string &Plugin : Tested.Plugins)
    Flags.push_back("--load-pass-plugin=" + Plugin);
  return Flags;
}

static std::string checkFlags(const Evidence &Case) {
  Subject Whole = Case.Info.Tested;
  Whole.Passes = Case.Info.pipeline();
  std::vector<std::string> Flags = flagsFor(Whole);
  if (!Case.Info.runs())
    Flags.emplace_back("--no-run");
  if (!Case.Stdin.empty())
    Flags.emplace_back("--stdin=stdin.txt");
  for (const std::string &Pattern : Case.Info.Ignore)
    Flags.push_back("--ignore=" + Pattern);
  return shellWords(Flags);
}

static std::string programArguments(const Failure &Info) {
  return Info.Arguments.empty() ? "" : " -- " + shellWords(Info.Arguments);
}

std::string renderScript(const Evidence &Case) {
  return "#!/bin/sh\n"
         "# Exits with 1 while the fault is there, and with 0 once it is fixed.\n"
         "# Arguments go to rm-struct-check. RM_STRUCT_CHECK names the one to use, by an absolute\n"
         "# path; the default is the one that found the fault, or else the one on PATH.\n"
         "finder=" +
         shellWords({pathInPrefix("bin/rm-struct-check")}) +
         "\n"
         "[ -x \"$finder\" ] || finder=rm-struct-check\n"
         "cd -- \"$(dirname -- \"$0\")\" || exit 2\n"
         "for module in reduced.ll original.ll; do\n"
         "  \"${RM_STRUCT_CHECK:-$finder}\" \"$module\" " +
         checkFlags(Case) + " \"$@\"" + programArguments(Case.Info) +
         " || exit\n"
         "done\n";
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
  std::string Text = "program:  " + Info.Program.name() + "\n";
  if (!Info.SourceName.empty())
    Text += "compiled: clang -O" + std::to_string(Info.Build.Compile.OptLevel) + " " +
            shellWords(Info.Build.Compile.Flags) + " " + Info.SourceName + "\n";
  if (!Info.Build.Preparation.empty())
    Text += "then:     opt " + shellWords({"-passes=" + Info.Build.Preparation}) + "\n";
  return Text + "versions: " + Info.Versions + "\n";
}

std::string renderReport(const Evidence &Case, uint64_t Count) {
  const Failure &Info = Case.Info;
  std::string Title = Info.Reduced ? Info.Why.title() : nameOf(Info.Why.Outcome).str();
  std::ranges::replace(Title, '`', '\'');
  std::string Text = "# `" + Title + "`\n\n";
  Text += "Seen in " + std::to_string(Count) + (Count == 1 ? " program.\n\n" : " programs.\n\n");
  Text += fenced("text", Info.Description);
  for (const std::string &Note : Info.Notes)
    Text += Note + "\n\n";

  Text += "## To reproduce\n\nRun `repro.sh`, or save the module as `reduced.ll` and run:\n\n";
  Text += fenced("sh", "rm-struct-check reduced.ll " + checkFlags(Case) + programArguments(Info));
  Text += fenced("llvm", Case.Reduced);
  if (!Case.Flattened.empty() && Info.Reduced)
    Text += "## After the pipeline\n\n" + fenced("llvm", Case.Flattened);
  if (!Case.ReducedSource.empty())
    Text += "## Reduced source\n\n" + fenced("c", Case.ReducedSource);
  return Text + "## Origin\n\n" + fenced("text", origin(Info));
}

} // namespace rmstruct
