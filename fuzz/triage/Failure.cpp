//===- Failure.cpp - One failing program, and the folder that holds it ----===//

#include "fuzz/triage/Failure.h"

#include "driver/Files.h"
#include "driver/Tool.h"
#include "fuzz/generate/Modes.h"
#include "fuzz/triage/Report.h"
#include "oracle/pipeline/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral InfoFile = "finding.json";

/// In the order of the enumerators.
static constexpr std::array<StringLiteral, 3> ReductionNames = {"none", "cut-short", "finished"};

StringRef modeName(const Subject &Tested, bool LinksAfterwards) {
  if (Tested.AnyPass)
    return "any-pass";
  const std::optional<Options> Mode = modeOf(Tested.Passes);
  if (!Mode)
    return "other";
  if (!Mode->Top.empty())
    return LinksAfterwards ? TopLinkedMode : TopMode;
  return Mode->WholeProgram ? WholeProgramMode : LibraryMode;
}

Cause Failure::cause() const {
  Cause Sized = Why;
  Sized.Size = !showsCause()                   ? Extent::Whole
               : Effort == Reduction::CutShort ? Extent::Reduced
                                               : Extent::Minimal;
  return Sized;
}

std::string Failure::shortestPipeline() const {
  return Shortest.Passes + (Failed == Check::Optimised ? "," + Shortest.After : "");
}

std::string Failure::culpritText() const {
  if (Why.Culprit == CodeGenerator)
    return Why.Culprit + " (LLVM's code generator)";
  return Why.Culprit.empty() ? "unknown" : Why.Culprit + (FaultOfLLVM ? " (LLVM's own)" : "");
}

StringRef Failure::reductionText() const {
  if (Effort == Reduction::CutShort)
    return Reduced ? ", reduction cut short" : ", not reduced: cut short";
  return Reduced ? "" : ", not reduced";
}

static Trial trialOf(const Evidence &Case, const std::string &IR, const std::string &Bench,
                     const PassChain &Chain) {
  Trial T = {IR, Bench, !Bench.empty()};
  T.Passes = Chain.Passes;
  T.After = Chain.After;
  T.AnyPass = Chain.AnyPass;
  T.Checks = Case.Info.Checks;
  T.Setup = Case.runSetup();
  return T;
}

Trial Evidence::originalTrial() const {
  Trial T = trialOf(*this, Original, Bench,
                    {Info.Tested.Passes, DefaultAfter.str(), Info.Tested.AnyPass});
  // The module that the code generator gets wrong may be the optimised one.
  if (Info.Failed == Check::Codegen)
    T.Checks = T.Checks.with({Check::Optimised});
  return T;
}

Trial Evidence::reducedTrial() const {
  return trialOf(*this, Reduced, ReducedBench, Info.Shortest);
}

json::Value toJSON(const Subject &Tested) {
  return json::Object{{"passes", Tested.Passes},   {"plugins", Tested.Plugins},
                      {"timeout", Tested.Timeout}, {"any_pass", Tested.AnyPass},
                      {"opt", Tested.Opt},         {"llvm_options", Tested.LLVMOptions},
                      {"test", Tested.Test}};
}

bool fromJSON(const json::Value &Value, Subject &Tested, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("passes", Tested.Passes) && Fields.map("plugins", Tested.Plugins) &&
         Fields.map("timeout", Tested.Timeout) && Fields.mapOptional("any_pass", Tested.AnyPass) &&
         Fields.mapOptional("opt", Tested.Opt) &&
         Fields.mapOptional("llvm_options", Tested.LLVMOptions) &&
         Fields.mapOptional("test", Tested.Test);
}

static json::Value toJSON(const PassChain &Chain) {
  return json::Object{
      {"passes", Chain.Passes}, {"after", Chain.After}, {"any_pass", Chain.AnyPass}};
}

static bool fromJSON(const json::Value &Value, PassChain &Chain, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("passes", Chain.Passes) && Fields.map("after", Chain.After) &&
         Fields.map("any_pass", Chain.AnyPass);
}

/// Three of the checks as passes after the subject's, which is all that older folders say of them.
static constexpr auto FollowUps = std::to_array<std::pair<Check, StringLiteral>>(
    {{Check::Optimised, DefaultAfter},
     {Check::Alignment, "check-alignment"},
     {Check::SecondRun, "unchanged-by(rm-struct<whole-program>)"}});

static StringRef followUpOf(const Failure &Info) {
  for (const auto &[Kind, Passes] : FollowUps)
    if (Info.Failed == Kind)
      return Passes;
  return "";
}

static json::Value toJSON(const Failure &Info, uint64_t Count) {
  return json::Object{{"format", CampaignFormat},
                      {"id", Info.Id},
                      {"count", Count},
                      {"generator", Info.Program.Generator},
                      {"seed", Info.Program.Seed},
                      {"module", Info.Build.Name},
                      {"level", Info.Build.Compile.OptLevel},
                      {"cflags", Info.Build.Compile.Flags},
                      {"preparation", Info.Build.Preparation},
                      {"source", Info.SourceName},
                      {"subject", Info.Tested},
                      {"family", toJSONText(Info.Family)},
                      {"mode", Info.mode()},
                      {"options", optionsIn(Info.Tested.Passes)},
                      {"links_afterwards", Info.LinksAfterwards},
                      {"check", Info.Failed},
                      {"checks", Info.Checks.str()},
                      {"follow_up", followUpOf(Info)},
                      {"culprit", Info.Why.Culprit},
                      {"lead", Info.Why.Lead},
                      {"loose", Info.Why.GroupsLoosely},
                      {"changes", Info.Why.Changes},
                      {"fault_of_llvm", Info.FaultOfLLVM},
                      {"needs_only_llvm", Info.NeedsOnlyLLVM},
                      {"pipeline", Info.shortestPipeline()},
                      {"shortest", Info.Shortest},
                      {"commit", toJSONText(Info.Commit)},
                      {"reduction", ReductionNames[static_cast<size_t>(Info.Effort)]},
                      {"cut_short", Info.Effort == Reduction::CutShort},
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

/// Reads the keys that older folders lack, and derives from the other keys what is missing.
static bool readTriage(json::ObjectMapper &Fields, Failure &Info) {
  std::string FollowUp;
  std::string Checks = Info.Why.Outcome == Verdict::Mismatch ? "behaviour" : "none";
  std::string Effort = Info.Reduced ? "finished" : "none";
  Info.Family = Info.Program.Generator;
  Info.Shortest = {Info.Tested.Passes};
  Info.Why.Pipeline = Info.Why.Lead = kindOf(Info.Tested.Passes);
  Info.Why.GroupsLoosely = true;
  if (!Fields.mapOptional("id", Info.Id) || !Fields.mapOptional("loose", Info.Why.GroupsLoosely) ||
      !Fields.mapOptional("lead", Info.Why.Lead) ||
      !Fields.mapOptional("changes", Info.Why.Changes) ||
      !Fields.mapOptional("needs_only_llvm", Info.NeedsOnlyLLVM) ||
      !Fields.map("follow_up", FollowUp) || !Fields.mapOptional("family", Info.Family) ||
      !Fields.mapOptional("links_afterwards", Info.LinksAfterwards) ||
      !Fields.map("check", Info.Failed) || !Fields.mapOptional("checks", Checks) ||
      !Fields.mapOptional("culprit", Info.Why.Culprit) ||
      !Fields.mapOptional("fault_of_llvm", Info.FaultOfLLVM) ||
      !Fields.mapOptional("shortest", Info.Shortest) ||
      !Fields.mapOptional("commit", Info.Commit) || !Fields.mapOptional("reduction", Effort))
    return false;
  for (const auto &[Kind, Passes] : FollowUps)
    if (!Info.Failed && FollowUp == Passes)
      Info.Failed = Kind;
  Info.Checks = expectedToOptional(CheckSet::parse(Checks)).value_or(CheckSet::usual());
  if (Info.Failed)
    Info.Checks = Info.Checks.with({*Info.Failed});
  if (const auto *Name = find(ReductionNames, Effort); Name != ReductionNames.end())
    Info.Effort = static_cast<Reduction>(Name - ReductionNames.begin());
  return true;
}

static bool fromJSON(const json::Value &Value, Failure &Info, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  int Level = 0;
  bool Complete =
      Fields && Fields.map("generator", Info.Program.Generator) &&
      Fields.map("seed", Info.Program.Seed) && Fields.map("module", Info.Build.Name) &&
      Fields.map("level", Level) && Fields.map("cflags", Info.Build.Compile.Flags) &&
      Fields.map("preparation", Info.Build.Preparation) && Fields.map("source", Info.SourceName) &&
      Fields.map("subject", Info.Tested) && Fields.map("arguments", Info.Arguments) &&
      Fields.map("ignore", Info.Ignore) && Fields.map("verdict", Info.Why.Outcome) &&
      Fields.map("signature", Info.Why.Signature) &&
      Fields.map("constructs", Info.Why.Constructs) &&
      Fields.map("description", Info.Description) && Fields.map("reduced", Info.Reduced) &&
      Fields.map("lines", Info.Lines) && Fields.map("notes", Info.Notes) &&
      Fields.map("versions", Info.Versions) && readTriage(Fields, Info);
  Info.Build.Compile.OptLevel = Level;
  if (StringRef(Info.SourceName + Info.Program.Generator + Info.Id).contains('/')) {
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
  for (const StringRef Name : {"/original.ll", "/reduced.ll"})
    if (uint64_t Size = 0; sys::fs::file_size(Folder + Name, Size) || Size == 0)
      return fileError(Folder + Name, "is missing or empty");
  return Info;
}

static std::vector<std::pair<std::string, std::string Evidence::*>> filesOf(const Failure &Info) {
  std::vector<std::pair<std::string, std::string Evidence::*>> Files = {
      {"original.ll", &Evidence::Original},    {"reduced.ll", &Evidence::Reduced},
      {"flattened.ll", &Evidence::Flattened},  {"expected.txt", &Evidence::ExpectedOutput},
      {"actual.txt", &Evidence::ActualOutput}, {"stdin.txt", &Evidence::Stdin},
      {"bench.ll", &Evidence::Bench},          {"reduced-bench.ll", &Evidence::ReducedBench}};
  if (!Info.SourceName.empty())
    Files.insert(Files.end(), {{Info.SourceName, &Evidence::Source},
                               {"bench-" + Info.SourceName, &Evidence::BenchSource},
                               {"reduced-" + Info.SourceName, &Evidence::ReducedSource}});
  return Files;
}

Expected<Evidence> readEvidence(const Twine &Folder) {
  Evidence Case;
  if (Error Problem = readFailure(Folder).moveInto(Case.Info))
    return Problem;
  for (const auto &[Name, Member] : filesOf(Case.Info)) {
    if (!sys::fs::exists(Folder + "/" + Name))
      continue;
    if (Error Problem = readText(Folder + "/" + Name).moveInto(Case.*Member))
      return Problem;
  }
  return Case;
}

Error writeFilesOf(const Twine &Folder, const Evidence &Case) {
  for (const auto &[Name, Member] : filesOf(Case.Info)) {
    if ((Case.*Member).empty())
      std::ignore = sys::fs::remove(Folder + "/" + Name);
    else if (Error Problem = writeFileAtomically(Folder + "/" + Name, Case.*Member))
      return Problem;
  }
  return Error::success();
}

Error writeEvidence(const Twine &Folder, const Evidence &Case, uint64_t Count) {
  if (Error Problem = createFolder(Folder))
    return Problem;
  if (Error Problem = writeFilesOf(Folder, Case))
    return Problem;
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
