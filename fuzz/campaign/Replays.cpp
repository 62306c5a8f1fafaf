//===- Replays.cpp - What the last replay of a campaign has said ----------===//

#include "fuzz/campaign/Replays.h"

#include "driver/Tool.h"
#include "fuzz/triage/Failure.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace rmstruct {

/// In the order of the enumerators.
static constexpr std::array<StringLiteral, 3> ReplayStateNames = {"fixed", "still-fails",
                                                                  "inconclusive"};

json::Value toJSON(ReplayState State) { return ReplayStateNames[static_cast<size_t>(State)]; }

Expected<Replays> Replays::read(StringRef CampaignFolder) {
  const std::string Path = pathIn(CampaignFolder);
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return Replays();
  Expected<json::Value> Stored = readVersioned(Path, CampaignFormat);
  if (!Stored)
    return Stored.takeError();
  const json::Object &Top = *Stored->getAsObject();
  Replays Last = {Top.getInteger("time").value_or(sys::toTimeT(Status.getLastModificationTime())),
                  {}};
  const json::Array *Findings = Top.getArray("findings");
  const bool IsSound =
      Findings && all_of(*Findings, [&](const json::Value &Each) {
        const json::Object *Fields = Each.getAsObject();
        const auto *State =
            find(ReplayStateNames, Fields ? Fields->getString("state").value_or("") : "");
        if (State == ReplayStateNames.end())
          return false;
        Last.ById[Fields->getString("id").value_or("").str()] = {
            static_cast<ReplayState>(State - ReplayStateNames.begin()),
            Fields->getInteger("came_back").value_or(0)};
        return true;
      });
  if (!IsSound)
    return fileError(Path, "is not the output of `rm-struct-campaign replay`");
  return Last;
}

} // namespace rmstruct
