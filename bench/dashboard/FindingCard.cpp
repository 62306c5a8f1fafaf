//===- FindingCard.cpp - What the page shows of one finding ---------------===//

#include "bench/dashboard/FindingCard.h"

#include "driver/Files.h"
#include "driver/JSON.h"
#include "driver/Programs.h"
#include "fuzz/triage/PlainCommands.h"
#include "oracle/run/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// An unreduced module may have millions of lines.
static constexpr size_t MostShownBytes = 16'000;
static constexpr size_t MostScriptBytes = 500'000;

static json::Value excerpt(StringRef Text) {
  if (Text.size() <= MostShownBytes)
    return toJSONText(Text);
  return toJSONText(Text.take_front(MostShownBytes).str() +
                    "\n[the rest is in the finding's folder]");
}

static Expected<std::string> diffIn(const std::string &Folder) {
  Expected<std::string> Diff = findProgram("diff", "diffutils");
  if (!Diff)
    return Diff.takeError();
  Expected<ChildResult> Child =
      runCommand({Limits::ofCpu(10), Folder}, {*Diff, "--unified", "--text", "--label=before",
                                               "--label=after", "reduced.ll", "flattened.ll"});
  if (!Child)
    return Child.takeError();
  return Child->Stdout + Child->Stderr;
}

/// Shell commands that write \p Bytes to \p Path, readably if they are lines of text.
static std::string commandsToWrite(const std::string &Path, StringRef Bytes) {
  const bool IsText =
      Bytes.ends_with("\n") && !Bytes.contains("END-OF-FILE") &&
      all_of(Bytes, [](char Byte) { return isPrint(Byte) || Byte == '\n' || Byte == '\t'; });
  return (IsText ? "cat" : "base64 -d") + (" >" + Path) + " <<'END-OF-FILE'\n" +
         (IsText ? Bytes.str() : encodeBase64(Bytes) + "\n") + "END-OF-FILE\n";
}

/// A script that holds its input, and needs no path of this machine.
static Expected<std::string> portableScript(const std::string &Folder, const Evidence &Case) {
  if (!Case.Info.Tested.Test.empty())
    return createStringError("It takes a test of your own. Run repro.sh in the folder.");
  std::string Script =
      "#!/bin/sh\n"
      "# Exits with 1 while the fault is there. Arguments go to rm-struct-check.\n";
  std::string Plugins;
  for (const std::string &Plugin : Case.Info.Tested.Plugins)
    Plugins += "--load-pass-plugin=\"${PLUGINS:-.}\"/" +
               shellWords({sys::path::filename(Plugin).str()}) + " ";
  if (!Plugins.empty())
    Script +=
        "# PLUGINS names the folder that holds the plugins; the default is the current one.\n";
  Script += "files=$(mktemp -d) || exit 2\n"
            "trap 'rm -r \"$files\"' EXIT\n";

  std::map<std::string, std::string> Paths;
  const auto Place = [&](StringRef Name) {
    return Paths[Name.str()] = "\"$files/" + Name.str() + "\"";
  };
  const std::string Arguments =
      checkArguments(Case, /*Reduced=*/true, {Place, Plugins + "\"$@\"", shellWords});
  for (const auto &[Name, Path] : Paths) {
    Expected<std::string> Bytes = readText(Folder + "/" + Name);
    if (!Bytes)
      return Bytes.takeError();
    Script += commandsToWrite(Path, *Bytes);
  }
  if (Script.size() > MostScriptBytes)
    return createStringError("The input is too large for a script on this page. Copy the folder, "
                             "and run its repro.sh.");
  return Script + "rm-struct-check " + Arguments + "\n";
}

static std::string originOf(const Failure &Info) {
  if (Info.Program.Generator == "file")
    return "none: it came from a file";
  std::vector<std::string> Parts = {Info.Program.Generator, Info.Family, Info.Build.Name};
  Parts.erase(unique(Parts), Parts.end());
  erase(Parts, "");
  return utostr(Info.Program.Seed) + " (" + join(Parts, ", ") + ")";
}

static void addEvidence(json::Object &Card, const std::string &Folder, const Evidence &Case) {
  const Failure &Info = Case.Info;
  json::Array &Facts = *Card.getArray("facts");
  const auto AddFact = [&](StringRef Name, StringRef Text) {
    Facts.push_back(json::Array{Name, toJSONText(Text)});
  };
  AddFact("Culprit", Info.culpritText());
  AddFact("Pipeline", Info.shortestPipeline());
  AddFact("Mode", Info.mode());
  AddFact("Commit", Info.Commit.empty() ? "unknown" : Info.Commit);
  AddFact("Seed", originOf(Info));
  Card["description"] = excerpt(Info.Description);

  std::string Diff;
  if (Error Failure = Case.Flattened.empty() ? Error::success() : diffIn(Folder).moveInto(Diff))
    AddFact("No diff", toString(std::move(Failure)));
  Card["diff"] = excerpt(Diff);
  std::string Script;
  if (Error Failure = portableScript(Folder, Case).moveInto(Script))
    AddFact("No script", toString(std::move(Failure)));
  Card["reproducer"] = toJSONText(Script);

  const std::optional<std::string> Plain =
      plainCommands(Case, {[](StringRef Name) { return Name.str(); },
                           shellWords(pluginFlags(Info.Tested)), shellWords});
  Card["files"] = json::Array{
      json::Array{"With opt and lli alone, in the folder", excerpt(Plain.value_or(""))},
      json::Array{"IR before, " + utostr(Info.Lines) + " lines" + Info.reductionText().str(),
                  excerpt(Case.Reduced)},
      json::Array{"IR after", excerpt(Case.Flattened)},
      json::Array{"Source", excerpt(Case.ReducedSource.empty() ? Case.Source : Case.ReducedSource)},
      json::Array{"Test bench", excerpt(Case.BenchSource)}};
}

json::Value findingCard(const TrackedFinding &Fault) {
  json::Object Card{{"id", toJSONText(Fault.Id)},
                    {"anchor", toJSONText(Fault.Anchor)},
                    {"title", toJSONText(Fault.Title)},
                    {"state", nameOf(Fault.State)},
                    {"came_back", Fault.CameBack},
                    {"link", toJSONText(Fault.Link)},
                    {"count", Fault.Programs},
                    {"nights", json::Array(Fault.Nights)},
                    {"facts", json::Array()},
                    {"description", ""},
                    {"diff", ""},
                    {"reproducer", ""},
                    {"files", json::Array()}};
  if (Fault.IsSanitizerOnly)
    Card["description"] = "Only the fuzzer's instrumented build shows this fault. Its crash files "
                          "are in the folder, each with the sanitizer's report.";
  else if (Expected<Evidence> Case = readEvidence(Fault.Folder))
    addEvidence(Card, Fault.Folder, *Case);
  else
    Card["description"] = toJSONText(toString(Case.takeError()));
  Card.getArray("facts")->push_back(json::Array{"Folder", toJSONText(Fault.Folder)});
  return Card;
}

} // namespace rmstruct
