//===- Observations.h - All that some folders say about the pass ----------===//

#ifndef RMSTRUCT_BENCH_DASHBOARD_OBSERVATIONS_H
#define RMSTRUCT_BENCH_DASHBOARD_OBSERVATIONS_H

#include "bench/dashboard/Calendar.h"
#include "bench/dashboard/FindingStates.h"
#include "bench/dashboard/Steps.h"
#include "bench/history/Regression.h"

namespace rmstruct {

struct TrackedRegression : Regression {
  /// From the known file; may be empty.
  std::string Link;
  bool IsRetired = false;

  bool isOpen() const { return Link.empty() && !IsRetired; }
};

/// Its parts point into `Campaigns`, so it can be moved and not copied.
struct Observations {
  Observations() = default;
  Observations(Observations &&) = default;

  std::vector<NightlyJob> Jobs;
  std::vector<Digest> Campaigns;
  Calendar Dates;
  /// The most urgent first.
  std::vector<TrackedFinding> Findings;
  History Benchmarks;
  std::vector<TrackedRegression> Regressions;
  /// The records that ci/fuzz writes, one for each run of a family, oldest first.
  llvm::json::Array FuzzRuns;
  /// The error of each source that is left out.
  std::vector<std::string> Unreadable;
  /// When anything last ran.
  int64_t LastTime = 0;
  /// When the known file was last saved.
  int64_t AcceptedTime = 0;

  /// Whether a machine or a job that last ran at \p Time has stopped while others went on.
  bool isRetired(int64_t Time) const;
  /// The job that has a night in the folder of \p Store, or null.
  const NightlyJob *jobOf(const Digest &Store) const;
  /// Whether what \p Store recorded at \p Time belongs to the last night: that of its job, if it
  /// has one, or else the last date.
  bool isOfLastNight(const Digest &Store, int64_t Time) const;
  /// The campaigns that the last night has added to, without those that repeat others.
  std::vector<const Digest *> lastCampaigns() const;
};

int64_t lastTimeOf(llvm::ArrayRef<BenchRecord> Records);

/// Reads what is in and below \p Folders. A damaged source is noted, and does not hide the others.
/// \p KnownFile may be empty.
llvm::Expected<Observations> observe(llvm::ArrayRef<std::string> Folders,
                                     llvm::StringRef KnownFile);

} // namespace rmstruct

#endif // RMSTRUCT_BENCH_DASHBOARD_OBSERVATIONS_H
