//===- Replays.h - What the last replay of a campaign has said ------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_REPLAYS_H
#define RMSTRUCT_FUZZ_CAMPAIGN_REPLAYS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

#include <map>

namespace rmstruct {

enum class ReplayState : uint8_t { Fixed, StillFails, Inconclusive };

llvm::json::Value toJSON(ReplayState State);

struct Replay {
  ReplayState State = ReplayState::Fixed;
  /// When a finding that was fixed was first seen to fail again; zero if it never was.
  int64_t CameBack = 0;
};

/// The contents of replay.json.
struct Replays {
  int64_t Time = 0;
  std::map<std::string, Replay> ById;

  static std::string pathIn(llvm::StringRef CampaignFolder) {
    return CampaignFolder.str() + "/replay.json";
  }
  /// Empty if the campaign has not been replayed.
  static llvm::Expected<Replays> read(llvm::StringRef CampaignFolder);
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_REPLAYS_H
