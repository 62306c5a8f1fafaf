//===- Campaign.cpp - A campaign's folder ---------------------------------===//

#include "fuzz/campaign/Campaign.h"

#include "driver/Files.h"
#include "driver/Tool.h"
#include "fuzz/campaign/Digest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fstream>
#include <set>
#include <sys/file.h>
#include <thread>
#include <unistd.h>

using namespace llvm;

namespace rmstruct {

static constexpr StringLiteral ManifestFile = "/campaign.json";

std::vector<std::string> CampaignPlan::generators() const {
  if (Generator == "all")
    return {CsmithGenerator.str(), StructsGenerator.str()};
  std::vector<std::string> Names;
  for (StringRef Name : split(Generator, ','))
    if (!Name.empty() && Name != "none" && !is_contained(Names, Name))
      Names.emplace_back(Name);
  return Names;
}

static json::Value toJSON(const CampaignPlan &Plan) {
  return json::Object{{"subject", Plan.Tested},
                      {"generator", Plan.Generator},
                      {"first_seed", Plan.FirstSeed},
                      {"last_seed", Plan.LastSeed},
                      {"versions", Plan.Versions},
                      {"commit", toJSONText(Plan.Commit)},
                      {"modes", Plan.Modes},
                      {"corpus", Plan.CorpusFolder},
                      {"corpus_flags", Plan.CorpusFlags}};
}

static bool fromJSON(const json::Value &Value, CampaignPlan &Plan, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("subject", Plan.Tested) && Fields.map("generator", Plan.Generator) &&
         Fields.map("first_seed", Plan.FirstSeed) && Fields.map("last_seed", Plan.LastSeed) &&
         Fields.map("versions", Plan.Versions) && Fields.mapOptional("commit", Plan.Commit) &&
         Fields.mapOptional("modes", Plan.Modes) &&
         Fields.mapOptional("corpus", Plan.CorpusFolder) &&
         Fields.mapOptional("corpus_flags", Plan.CorpusFlags);
}

static Error writeManifest(const std::string &Folder, const std::optional<CampaignPlan> &Plan) {
  return writeFileAtomically(Folder + ManifestFile,
                             toIndented(json::Object{{"format", CampaignFormat}, {"plan", Plan}}));
}

Expected<std::optional<CampaignPlan>> Campaign::readPlan(const std::string &Folder) {
  Expected<json::Value> Manifest = readVersioned(Folder + ManifestFile, CampaignFormat);
  if (!Manifest)
    return Manifest.takeError();
  std::optional<CampaignPlan> Plan;
  json::Path::Root Root("campaign");
  if (!json::ObjectMapper(*Manifest, Root).map("plan", Plan))
    return fileError(Folder + ManifestFile, toString(Root.getError()));
  return Plan;
}

bool Campaign::existsAt(const Twine &Folder) { return sys::fs::exists(Folder + ManifestFile); }

std::string Campaign::failureFolder(const ProgramId &Program) const {
  return Folder + "/failures/" + Program.name();
}

std::string Campaign::findingFolder(const Finding &Found) const {
  return Folder + "/findings/" + Found.id();
}

bool Campaign::has(const ProgramId &Program) const {
  auto Seeds = Done.find(Program.Generator);
  return Seeds != Done.end() && Seeds->second.contains(Program.Seed);
}

Error Campaign::forEachRecord(function_ref<Error(const Record &)> Visit) const {
  std::ifstream Stream(journalPath());
  if (!Stream && sys::fs::exists(journalPath()))
    return fileError(journalPath(), "cannot read: " + sys::StrError());
  std::string Line;
  // A last line without its newline was torn, or is being written.
  for (uint64_t Number = 1; std::getline(Stream, Line) && !Stream.eof(); ++Number) {
    std::optional<Record> Result = expectedToOptional(parseRecord(Line));
    if (!Result)
      reportWarning(journalPath() + ":" + Twine(Number) + ": skipping a damaged record");
    else if (Error Problem = Visit(*Result))
      return Problem;
  }
  return Error::success();
}

void Campaign::count(const Record &Result) {
  if (Result.failed()) {
    Expected<Failure> Info = readFailure(failureFolder(Result.Program));
    if (!Info) {
      Lost.emplace(Result.Program.name(), Result.Program);
      return consumeError(Info.takeError());
    }
    Failures.push_back(std::move(*Info));
    FailureTimes.push_back(Result.Time);
  }
  Lost.erase(Result.Program.name());
  Done[Result.Program.Generator].insert(Result.Program.Seed);
  Sum.add(Result);

  constexpr int64_t Hour = 3600;
  if (Sittings.empty() || Result.Time < Sittings.back().Began - (6 * Hour) ||
      Result.Time >
          std::min(Sittings.back().Sum.LastTime + (6 * Hour), Sittings.back().Began + (24 * Hour)))
    Sittings.push_back({Result.Time});
  Sittings.back().Sum.add(Result);
  Sittings.back().Seeds[Result.Program.Generator].insert(Result.Program.Seed);
}

Error Campaign::load() {
  if (Error Problem = readPlan(Folder).moveInto(Plan))
    return Problem;
  return forEachRecord([&](const Record &Result) {
    if (!has(Result.Program))
      count(Result);
    return Error::success();
  });
}

Expected<Campaign> Campaign::read(StringRef Folder) {
  if (!existsAt(Folder))
    return fileError(Folder, "is not a campaign: it has no campaign.json");
  Campaign Snapshot(Folder);
  if (Error Problem = Snapshot.load())
    return Problem;
  return Snapshot;
}

/// The workers of a killed run hold its lock for an instant longer.
static Error waitForLock(int Descriptor, StringRef Folder) {
  for (unsigned Tries = 40; flock(Descriptor, LOCK_EX | LOCK_NB) != 0; --Tries) {
    if (errno != EWOULDBLOCK)
      return fileError(Folder, "cannot lock: " + sys::StrError());
    if (Tries == 0)
      return fileError(Folder, "is in use by another rm-struct-campaign");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return Error::success();
}

/// The next record must not be glued to the start of one that was never finished.
static bool dropTornRecord(int Descriptor) {
  off_t Size = lseek(Descriptor, 0, SEEK_END);
  off_t End = Size;
  for (char Byte = 0; End > 0 && pread(Descriptor, &Byte, 1, End - 1) == 1 && Byte != '\n';)
    --End;
  return End == Size || ftruncate(Descriptor, End) == 0;
}

Expected<Campaign> Campaign::lock(StringRef Folder) {
  Campaign Writer(Folder);
  if (Error Problem = createFolder(Folder))
    return Problem;
  // Leave alone what is not ours, or not of our format.
  if (uint64_t Size = 0;
      !existsAt(Folder) && !sys::fs::file_size(Writer.journalPath(), Size) && Size)
    return fileError(Folder, "has a results.jsonl but no campaign.json; choose another folder");
  if (existsAt(Folder))
    if (Error Problem = readPlan(Writer.Folder).takeError())
      return Problem;

  Writer.Journal.reset(fopen(Writer.journalPath().c_str(), "a+e"));
  if (!Writer.Journal)
    return fileError(Writer.journalPath(), "cannot write: " + sys::StrError());
  if (Error Problem = waitForLock(fileno(Writer.Journal.get()), Folder))
    return Problem;
  if (!dropTornRecord(fileno(Writer.Journal.get())))
    return fileError(Writer.journalPath(), "cannot write: " + sys::StrError());
  if (!existsAt(Folder))
    if (Error Problem = writeManifest(Writer.Folder, std::nullopt))
      return Problem;
  if (Error Problem = Writer.load())
    return Problem;
  return Writer;
}

/// By the plugins' file names, since their folders differ from one machine to the next.
static std::string identify(const Subject &Tested) {
  std::string Text = "--passes='" + Tested.Passes + (Tested.AnyPass ? "' --any-pass" : "'");
  for (const std::string &Option :
       std::multiset(Tested.LLVMOptions.begin(), Tested.LLVMOptions.end()))
    Text += " " + Option;
  if (!Tested.Opt.empty())
    Text += " in " + sys::path::filename(Tested.Opt).str();
  for (const std::string &Plugin : Tested.Plugins)
    Text += " with " + sys::path::filename(Plugin).str();
  return Text;
}

Error Campaign::setPlan(const CampaignPlan &Next) {
  if (Plan && Sum.Programs > 0 && identify(Plan->Tested) != identify(Next.Tested))
    return fileError(Folder, "holds results for " + identify(Plan->Tested) + ", not for " +
                                 identify(Next.Tested) + "; choose another folder");
  Plan = Next;
  return writeManifest(Folder, Plan);
}

Error Campaign::append(const Record &Result) {
  if (has(Result.Program))
    return Error::success();
  int Descriptor = fileno(Journal.get());
  std::string Line = toLine(Result);
  for (StringRef Rest = Line; !Rest.empty();) {
    ssize_t Size = sys::RetryAfterSignal(-1, ::write, Descriptor, Rest.data(), Rest.size());
    if (Size < 0) {
      Error Problem = fileError(journalPath(), "cannot write: " + sys::StrError());
      dropTornRecord(Descriptor);
      return Problem;
    }
    Rest = Rest.drop_front(Size);
  }
  count(Result);
  return Error::success();
}

Error Campaign::storeFailure(Evidence Case) {
  Written.clear();
  std::ignore = sys::fs::remove(digestIn(Folder));
  for (Failure &Known : Failures)
    if (Known.Program.name() == Case.Info.Program.name()) {
      if (!Known.Id.empty())
        Case.Info.Id = Known.Id;
      Known = Case.Info;
    }
  return writeEvidence(failureFolder(Case.Info.Program), Case);
}

Error Campaign::writeFindings() {
  std::map<std::string, std::string> Current;
  for (const Finding &Found : findings()) {
    std::string Path = findingFolder(Found);
    Current[Path] = Found.best().Program.name() + "*" + std::to_string(Found.Members.size());
    if (Written[Path] == Current[Path])
      continue;
    Expected<Evidence> Case = readEvidence(failureFolder(Found.best().Program));
    if (!Case)
      return Case.takeError();
    Case->Info.Id = Found.id();
    if (Error Problem = writeEvidence(Path, *Case, Found.Members.size()))
      return Problem;
  }
  Written = std::move(Current);

  // A better reduction can join two findings into one.
  for (const std::string &Path : entriesOf(Folder + "/findings")) {
    if (Written.contains(Path))
      continue;
    std::optional<Failure> Old = expectedToOptional(readFailure(Path));
    if (Old && has(Old->Program))
      removeEvidence(Path);
  }
  return createFolder(Folder + "/findings");
}

Error Campaign::settleFindings() {
  for (const Finding &Found : findings()) {
    auto Has = [](StringRef Id) { return [=](const Failure *Member) { return Member->Id == Id; }; };
    const auto Bearer = find_if(Found.Members, Has(""));
    if (any_of(Found.Members, Has(Found.id())) || Bearer == Found.Members.end())
      continue;
    Expected<Evidence> Case = readEvidence(failureFolder((*Bearer)->Program));
    if (!Case)
      return Case.takeError();
    Case->Info.Id = Found.id();
    if (Error Problem = storeFailure(std::move(*Case)))
      return Problem;
  }
  Digest::save(*this);
  return writeFindings();
}

void Campaign::adoptScratch(StringRef Path) const {
  // The mark inside the folder proves that it is this campaign's, and not what a copy refers to.
  std::string Note = Folder + "/.scratch";
  SmallString<128> Owner;
  std::ignore = sys::fs::real_path(Folder, Owner);
  if (std::optional<std::string> Old = expectedToOptional(readText(Note));
      Old && expectedToOptional(readText(*Old + "/owner")) == std::string(Owner))
    std::ignore = sys::fs::remove_directories(*Old);
  consumeError(joinErrors(writeFileAtomically(Path + "/owner", Owner.str()),
                          writeFileAtomically(Note, Path)));
}

} // namespace rmstruct
