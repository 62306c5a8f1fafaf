//===- Digest.h - A campaign without its records --------------------------===//
//
// A night has a hundred thousand records, and the dashboard reads every night there has been.
//
//===----------------------------------------------------------------------===//

#ifndef RMSTRUCT_FUZZ_CAMPAIGN_DIGEST_H
#define RMSTRUCT_FUZZ_CAMPAIGN_DIGEST_H

#include "fuzz/campaign/Campaign.h"

namespace rmstruct {

llvm::json::Value toJSON(const Sitting &Part);
bool fromJSON(const llvm::json::Value &Value, Sitting &Part, llvm::json::Path Path);

struct FindingDigest {
  Identity Who;
  uint64_t Count = 0;
  int64_t FirstTime = 0;
  int64_t LastTime = 0;
  /// The folder of its best failure, relative to the campaign's.
  std::string Best;
  /// The names of its programs, the best first.
  std::vector<std::string> Members = {};
};

struct Digest {
  std::string Folder;
  std::optional<CampaignPlan> Plan;
  Totals Sum;
  std::vector<Sitting> Sittings;
  std::vector<FindingDigest> Findings;
  /// See `Campaign::lost`.
  uint64_t Lost = 0;

  std::string whyInconclusive() const { return rmstruct::whyInconclusive(Sum, Lost); }

  /// Reads the records only if digest.json is missing or stale, and then saves it if it can.
  static llvm::Expected<Digest> read(llvm::StringRef Folder);
  /// For a writer that has finished. The file is only a cache, so this cannot fail.
  static void save(const Campaign &Store);
};

} // namespace rmstruct

#endif // RMSTRUCT_FUZZ_CAMPAIGN_DIGEST_H
