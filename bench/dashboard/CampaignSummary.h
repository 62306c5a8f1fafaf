//===- CampaignSummary.h - Campaigns by night, and their findings by cause ===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_CAMPAIGNSUMMARY_H
#define RMSTRUCT_BENCH_DASHBOARD_CAMPAIGNSUMMARY_H

#include "fuzz/campaign/Campaign.h"
#include "fuzz/campaign/Known.h"

#include <ctime>

namespace rmstruct {

/// As in "2026-01-31".
std::string localDate(std::time_t Time);

class CampaignSummary {
public:
  explicit CampaignSummary(const KnownFindings &Accepted) : Accepted(Accepted) {}

  llvm::Error add(const Campaign &Store);
  llvm::json::Array nights() const;
  llvm::json::Array findings() const;

private:
  struct Night {
    Totals Sum;
    /// A merged campaign repeats the records of its shards. A seed is such a repetition only if
    /// all that this key says was the same: what was tested, the generator and the fault.
    std::map<std::string, SeedSet> Counted;
  };

  /// One cause, over all campaigns.
  struct Entry {
    /// By night, then by program and pipeline: whether a later replay has found it fixed.
    std::map<std::string, std::map<std::string, bool>> Sightings;
    std::string Link;
    /// The smallest failure; one that is fixed only if all are.
    Failure Example;
    bool ExampleIsFixed = true;
    llvm::json::Object Shown;

    /// The first night with a sighting that is not fixed; empty if there is none.
    std::string openSince() const;
  };

  llvm::Error addFinding(const Campaign &Store, const Finding &Found, bool IsFixed,
                         const std::map<std::string, std::string> &NightOfProgram);
  llvm::StringRef stateOf(const Entry &Found) const;

  const KnownFindings &Accepted;
  std::map<std::string, Night> Nights;
  std::map<std::string, Entry> Entries;
};

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_CAMPAIGNSUMMARY_H
