//===- Failure.cpp - One failing program, and the folder that holds it ----===//

#include "fuzz/triage/Failure.h"

#include "driver/Files.h"
#include "driver/Tool.h"
#include "fuzz/triage/Report.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral InfoFile = "finding.json";

json::Value toJSON(const Subject &Tested) {
  return json::Object{
      {"passes", Tested.Passes}, {"plugins", Tested.Plugins}, {"timeout", Tested.Timeout}};
}

bool fromJSON(const json::Value &Value, Subject &Tested, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("passes", Tested.Passes) && Fields.map("plugins", Tested.Plugins) &&
         Fields.map("timeout", Tested.Timeout);
}

static json::Value toJSON(const Failure &Info, uint64_t Count) {
  return json::Object{{"format", CampaignFormat},
                      {"count", Count},
                      {"generator", Info.Program.Generator},
                      {"seed", Info.Program.Seed},
                      {"module", Info.Build.Name},
                      {"level", Info.Build.Compile.OptLevel},
                      {"cflags", Info.Build.Compile.Flags},
                      {"preparation", Info.Build.Preparation},
                      {"source", Info.SourceName},
                      {"subject", Info.Tested},
                      {"follow_up", Info.FollowUp},
                      {"arguments", Info.Arguments},
                      {"ignore", Info.Ignore},
                      {"verdict", Info.Why.Outcome},
                      {"signature", toJSONText(Info.Why.Signature)},
                      {"constructs", Info.Why.Constructs},
                      {"description", toJSONText(Info.Description)},
                      {"reduced", Info.Reduced},
                      {"lines", Info.Lines},
                      {"notes", Info.Notes},
                      {"versions", Info.Versions}};
}

static bool fromJSON(const json::Value &Value, Failure &Info, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  int Level = 0;
  bool Complete =
      Fields && Fields.map("generator", Info.Program.Generator) &&
      Fields.map("seed", Info.Program.Seed) && Fields.map("module", Info.Build.Name) &&
      Fields.map("level", Level) && Fields.map("cflags", Info.Build.Compile.Flags) &&
      Fields.map("preparation", Info.Build.Preparation) && Fields.map("source", Info.SourceName) &&
      Fields.map("subject", Info.Tested) && Fields.map("follow_up", Info.FollowUp) &&
      Fields.map("arguments", Info.Arguments) && Fields.map("ignore", Info.Ignore) &&
      Fields.map("verdict", Info.Why.Outcome) && Fields.map("signature", Info.Why.Signature) &&
      Fields.map("constructs", Info.Why.Constructs) &&
      Fields.map("description", Info.Description) && Fields.map("reduced", Info.Reduced) &&
      Fields.map("lines", Info.Lines) && Fields.map("notes", Info.Notes) &&
      Fields.map("versions", Info.Versions);
  Info.Build.Compile.OptLevel = Level;
  if (StringRef(Info.SourceName).contains('/') || StringRef(Info.Program.Generator).contains('/')) {
    Path.report("expected names without a slash");
    return false;
  }
  return Complete;
}

bool isFailureFolder(const Twine &Folder) { return sys::fs::exists(Folder + "/" + InfoFile); }

Expected<Failure> readFailure(const Twine &Folder) {
  std::string Path = (Folder + "/" + InfoFile).str();
  Expected<json::Value> Value = readVersioned(Path, CampaignFormat);
  if (!Value)
    return Value.takeError();
  Failure Info;
  json::Path::Root Root("finding");
  if (!fromJSON(*Value, Info, Root))
    return fileError(Path, toString(Root.getError()));
  return Info;
}

static std::vector<std::pair<std::string, std::string Evidence::*>> filesOf(const Failure &Info) {
  std::vector<std::pair<std::string, std::string Evidence::*>> Files = {
      {"original.ll", &Evidence::Original},    {"reduced.ll", &Evidence::Reduced},
      {"flattened.ll", &Evidence::Flattened},  {"expected.txt", &Evidence::ExpectedOutput},
      {"actual.txt", &Evidence::ActualOutput}, {"stdin.txt", &Evidence::Stdin}};
  if (!Info.SourceName.empty())
    Files.insert(Files.end(), {{Info.SourceName, &Evidence::Source},
                               {"reduced-" + Info.SourceName, &Evidence::ReducedSource}});
  return Files;
}

Expected<Evidence> readEvidence(const Twine &Folder) {
  Evidence Case;
  if (Error Problem = readFailure(Folder).moveInto(Case.Info))
    return Problem;
  for (const auto &[Name, Member] : filesOf(Case.Info)) {
    bool Required = Member == &Evidence::Original || Member == &Evidence::Reduced;
    if (!Required && !sys::fs::exists(Folder + "/" + Name))
      continue;
    if (Error Problem = readText(Folder + "/" + Name).moveInto(Case.*Member))
      return Problem;
  }
  return Case;
}

Error writeEvidence(const Twine &Folder, const Evidence &Case, uint64_t Count) {
  if (Error Problem = createFolder(Folder))
    return Problem;
  for (const auto &[Name, Member] : filesOf(Case.Info)) {
    if ((Case.*Member).empty())
      std::ignore = sys::fs::remove(Folder + "/" + Name);
    else if (Error Problem = writeFileAtomically(Folder + "/" + Name, Case.*Member))
      return Problem;
  }
  if (Error Problem = writeFileAtomically(Folder + "/report.md", renderReport(Case, Count)))
    return Problem;
  if (Error Problem =
          writeFileAtomically(Folder + "/repro.sh", renderScript(Case), FileMode::Executable))
    return Problem;
  return writeFileAtomically(Folder + "/" + InfoFile, toIndented(toJSON(Case.Info, Count)));
}

void removeEvidence(const Twine &Folder) {
  Failure Info = expectedToOptional(readFailure(Folder)).value_or(Failure());
  for (const auto &File : filesOf(Info))
    std::ignore = sys::fs::remove(Folder + "/" + File.first);
  for (StringRef Name : {StringRef("report.md"), StringRef("repro.sh"), StringRef(InfoFile)})
    std::ignore = sys::fs::remove(Folder + "/" + Name);
  std::ignore = sys::fs::remove(Folder);
}

uint64_t countLines(StringRef IR) {
  return count_if(split(IR, '\n'),
                  [](StringRef Line) { return !Line.empty() && !Line.starts_with(";"); });
}

} // namespace rmstruct
