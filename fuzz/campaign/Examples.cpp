//===- Examples.cpp - One kept input for each cause of not judging --------===//

#include "fuzz/campaign/Examples.h"

#include "driver/Files.h"
#include "driver/Tool.h"
#include "fuzz/triage/Report.h"
#include "fuzz/triage/Triage.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace rmstruct {

/// Written last, so an example that has it is whole.
static constexpr StringLiteral ExampleFile = "example.json";

static std::string exampleFolder(StringRef CampaignFolder, StringRef Name) {
  return (CampaignFolder + "/examples/" + Name).str();
}

std::string describeProgram(const ProgramId &Program, StringRef Family) {
  const bool HasPath = Program.origin() == CorpusOrigin && !Family.empty();
  return Program.name() + (HasPath ? " (" + Family.str() + ")" : "");
}

std::optional<Example> readExample(StringRef CampaignFolder, const Unjudged &Why) {
  Example Kept = {Why, "", "", exampleFolder(CampaignFolder, Why.name())};
  const std::optional<json::Value> Stored =
      expectedToOptional(readVersioned(Kept.Folder + "/" + ExampleFile, CampaignFormat));
  if (!Stored)
    return std::nullopt;
  json::Path::Root Root;
  json::ObjectMapper Fields(*Stored, Root);
  if (!Fields || !Fields.map("program", Kept.Program) || !Fields.map("message", Kept.Message))
    return std::nullopt;
  return Kept;
}

/// Of several writers, the one that makes the folder fills it.
static Expected<bool> claimFolder(const std::string &Folder) {
  if (Error Problem = createFolder(sys::path::parent_path(Folder)))
    return Problem;
  const std::error_code Problem = sys::fs::create_directory(Folder, /*IgnoreExisting=*/false);
  if (Problem && Problem != std::errc::file_exists)
    return fileError(Folder, "cannot create: " + Problem.message());
  return !Problem;
}

Error keepExample(StringRef CampaignFolder, const Unjudged &Why, StringRef Message,
                  const Evidence &Case, const Trial *Tried) {
  const std::string Folder = exampleFolder(CampaignFolder, Why.name());
  if (Expected<bool> IsOurs = claimFolder(Folder); !IsOurs || !*IsOurs)
    return IsOurs.takeError();
  Evidence Kept = Case;
  const Failure &Info = Kept.Info;
  const std::string Program = describeProgram(Info.Program, Info.Family);
  std::string Text = Program + "\n" + Why.Kind + ": " + Message.rtrim().str() + "\n";
  if (Tried) {
    if (Error Problem = recordTrial(Kept, *Tried))
      return Problem;
    const CheckSpelling Spell = {[](StringRef Name) { return Name.str(); },
                                 shellWords(pluginFlags(Info.Tested)), shellWords};
    Text += "\nrm-struct-check " + checkArguments(Kept, /*Reduced=*/false, Spell) + "\n";
  }
  const json::Value Facts = json::Object{{"format", CampaignFormat},
                                         {"kind", Why.Kind},
                                         {"cause", toJSONText(Why.Cause)},
                                         {"program", toJSONText(Program)},
                                         {"message", toJSONText(Message.rtrim())}};
  if (Error Problem = joinErrors(writeFilesOf(Folder, Kept),
                                 writeFileAtomically(Folder + "/message.txt", Text)))
    return Problem;
  return writeFileAtomically(Folder + "/" + ExampleFile, toIndented(Facts));
}

void dropUnfinishedExamples(StringRef CampaignFolder) {
  for (const std::string &Folder : entriesOf(CampaignFolder + "/examples"))
    if (!sys::fs::exists(Folder + "/" + ExampleFile) &&
        StringRef(Folder).rsplit('-').second.size() == 6)
      std::ignore = sys::fs::remove_directories(Folder);
}

Error mergeExamples(StringRef From, StringRef To) {
  for (const std::string &Source : entriesOf(From + "/examples")) {
    const std::string Folder = exampleFolder(To, sys::path::filename(Source));
    if (!sys::fs::exists(Source + "/" + ExampleFile) || sys::fs::exists(Folder + "/" + ExampleFile))
      continue;
    if (Error Problem = createFolder(Folder))
      return Problem;
    std::vector<std::string> Files = entriesOf(Source);
    std::ranges::partition(Files, [](StringRef Path) { return !Path.ends_with(ExampleFile); });
    for (const std::string &Path : Files)
      if (const std::error_code Problem =
              sys::fs::copy_file(Path, Folder + "/" + sys::path::filename(Path)))
        return fileError(Path, "cannot copy: " + Problem.message());
  }
  return Error::success();
}

} // namespace rmstruct
