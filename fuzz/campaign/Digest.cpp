//===- Digest.cpp - A campaign without its records ------------------------===//

#include "fuzz/campaign/Digest.h"

#include "driver/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace rmstruct {

/// A reader leaves a folder of fewer records as it is.
static constexpr uint64_t WorthSaving = 100;

static json::Value toJSON(const FindingDigest &Found) {
  return json::Object{
      {"identity", Found.Who},       {"count", Found.Count}, {"first_time", Found.FirstTime},
      {"last_time", Found.LastTime}, {"best", Found.Best},   {"members", Found.Members}};
}

static bool fromJSON(const json::Value &Value, FindingDigest &Found, json::Path Path) {
  json::ObjectMapper Fields(Value, Path);
  return Fields && Fields.map("identity", Found.Who) && Fields.map("count", Found.Count) &&
         Fields.map("first_time", Found.FirstTime) && Fields.map("last_time", Found.LastTime) &&
         Fields.map("best", Found.Best) && Fields.map("members", Found.Members) &&
         !Found.Members.empty();
}

/// Differs once there is another record, or a failure's folder has gone.
static std::string stampOf(const std::string &Folder) {
  sys::fs::file_status Journal;
  std::ignore = sys::fs::status(Campaign::journalIn(Folder), Journal);
  return formatv("{0} {1} {2}", Journal.getSize(),
                 Journal.getLastModificationTime().time_since_epoch().count(),
                 entriesOf(Folder + "/failures").size());
}

static Digest digestOf(const Campaign &Store) {
  Digest Made = {Store.folder(),   Store.plan(), Store.totals(),
                 Store.sittings(), {},           Store.lost().size()};
  for (const Finding &Found : Store.findings()) {
    const auto [First, Last] = std::ranges::minmax(to_vector(
        map_range(Found.Members, [&](const Failure *Member) { return Store.timeOf(*Member); })));
    Made.Findings.push_back(
        {Found.Who, Found.Members.size(), First, Last, "failures/" + Found.best().Program.name()});
    for (const Failure *Member : Found.Members)
      Made.Findings.back().Members.push_back(Member->Program.name());
  }
  return Made;
}

static void writeDigest(const Digest &Made, const std::string &Stamp) {
  consumeError(writeFileAtomically(Campaign::digestIn(Made.Folder),
                                   toLine(json::Object{{"format", CampaignFormat},
                                                       {"stamp", Stamp},
                                                       {"sittings", Made.Sittings},
                                                       {"findings", Made.Findings},
                                                       {"lost", Made.Lost}})));
}

static bool readSavedDigest(Digest &Saved, const std::string &Stamp) {
  const std::optional<json::Value> Stored =
      expectedToOptional(readVersioned(Campaign::digestIn(Saved.Folder), CampaignFormat));
  if (!Stored)
    return false;
  json::Path::Root Root;
  json::ObjectMapper Fields(*Stored, Root);
  if (std::string Own; !Fields || !Fields.map("stamp", Own) || Own != Stamp ||
                       !Fields.map("sittings", Saved.Sittings) ||
                       !Fields.map("findings", Saved.Findings) || !Fields.map("lost", Saved.Lost))
    return false;
  for (const Sitting &Part : Saved.Sittings)
    Saved.Sum += Part.Sum;
  return none_of(Saved.Findings, [&](const FindingDigest &Found) {
    return errorToBool(readFailure(Saved.Folder + "/" + Found.Best).takeError());
  });
}

Expected<Digest> Digest::read(StringRef Folder) {
  Digest Saved;
  Saved.Folder = Folder.rtrim('/');
  // Taken first, so that what a running campaign adds meanwhile makes the result stale.
  const std::string Stamp = stampOf(Saved.Folder);
  if (readSavedDigest(Saved, Stamp)) {
    if (Error Problem = Campaign::readPlan(Saved.Folder).moveInto(Saved.Plan))
      return Problem;
    return Saved;
  }
  Expected<Campaign> Store = Campaign::read(Folder);
  if (!Store)
    return Store.takeError();
  Digest Made = digestOf(*Store);
  if (Made.Sum.Programs >= WorthSaving)
    writeDigest(Made, Stamp);
  return Made;
}

void Digest::save(const Campaign &Store) { writeDigest(digestOf(Store), stampOf(Store.folder())); }

} // namespace rmstruct
